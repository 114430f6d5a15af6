"""The NPBench programs for which BLAS, SciPy or NumPy has a routine.

BLAS is column-major, so it is given the transposes, which are views. SciPy and NumPy may each have their own
BLAS with its own threads, so no program uses both.
"""

from __future__ import annotations

from libraries import Array, Candidate, Function, Input, Peer, blas, np, on_numpy, sparse


def gemm(alpha: float, beta: float, c: Array, a: Array, b: Array) -> Array:
    return blas.dgemm(alpha, b.T, a.T, beta, c.T, overwrite_c=True).T


def product(a: Array, b: Array) -> Array:
    return gemm(1, 0, np.empty((len(a), b.shape[1])), a, b)


def gemver(alpha: float, beta: float, a: Array, *vectors: Array) -> tuple[Array, Array, Array]:
    u1, v1, u2, v2, w, x, y, z = vectors
    a = gemm(1, 1, a, np.stack([u1, u2], 1), np.stack([v1, v2]))
    x += blas.dgemv(beta, a.T, y, 1, z)
    w += blas.dgemv(alpha, a.T, x, trans=1)
    return a, w, x


def symm(alpha: float, beta: float, c: Array, a: Array, b: Array) -> Array:
    return blas.dsymm(alpha, a.T, b.T, beta, c.T, side=1, overwrite_c=True).T


def syr2k(alpha: float, beta: float, c: Array, a: Array, b: Array) -> Array:
    return blas.dsyr2k(alpha, a.T, b.T, beta, c.T, trans=1, overwrite_c=True).T


def syrk(alpha: float, beta: float, c: Array, a: Array) -> Array:
    return blas.dsyrk(alpha, a.T, beta, c.T, trans=1, overwrite_c=True).T


def trmm(alpha: float, a: Array, b: Array) -> Array:
    return blas.dtrmm(alpha, a.T, b.T, side=1, trans_a=1, diag=1, overwrite_b=True).T


def prepare_spmv(inputs: list[Input]) -> Candidate:
    starts, columns, values, x = (argument.numpy() for argument in inputs)
    parts = values, columns.astype("int32"), starts.astype("int32")
    return Candidate(sparse.csr_array(parts, shape=(len(starts) - 1, len(x))).dot, [x])


BLAS: dict[str, Function] = {
    "doitgen": lambda a, c: product(a.reshape(-1, len(c)), c),
    "gemm": gemm,
    "gemver": gemver,
    "k2mm": lambda alpha, beta, a, b, c, d: gemm(alpha, beta, d, product(a, b), c),
    "k3mm": lambda a, b, c, d: product(product(product(a, b), c), d),
    "symm": symm,
    "syr2k": syr2k,
    "syrk": syrk,
    "trmm": trmm,
}

COVARIANCE = on_numpy("numpy.cov", np, lambda x: np.cov(x.T))

PEERS = {name: on_numpy("blas", blas, function) for name, function in BLAS.items()} | {
    "correlation": on_numpy("numpy.corrcoef", np, lambda x: np.corrcoef(x.T)),
    "covariance": COVARIANCE,
    "covariance2": COVARIANCE,
    "spmv": Peer("scipy.sparse", sparse, prepare_spmv),
}
