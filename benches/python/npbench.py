"""The references of the NPBench suite, and its peers.

The programs' mathematics is that of NPBench (github.com/spcl/npbench). Each takes the arguments of Morok's
kernel, and gives what that returns, then the new values of those that it changes.
"""

from __future__ import annotations

import npbench_numba
import npbench_routines
from idioms import in_f64
from libraries import Row, in_jax, in_numpy
from npbench_jax import InJax
from npbench_numpy import InNumpy

NAMES = [
    *("arc_distance", "atax", "azimint_hist", "azimint_naive", "bicg", "compute", "conv2d_bias"),
    *("correlation", "covariance", "covariance2", "crc16", "deriche", "doitgen", "gemm", "gemver", "gesummv"),
    *("go_fast", "hdiff", "k2mm", "k3mm", "lenet", "mandelbrot1", "mandelbrot2", "mlp", "mvt", "resnet"),
    *("scattering_self_energies", "softmax", "spmv", "symm", "syr2k", "syrk", "trmm", "vadv"),
]


def row(name: str) -> Row:
    reference = getattr(InNumpy(), name)
    # NumPy cannot carry a checksum along an array, so that reference is a loop in the interpreter.
    peers = [] if name == "crc16" else [in_numpy(reference)]
    peers.append(in_jax(getattr(InJax(), name)))
    peers += [others[name] for others in (npbench_numba.PEERS, npbench_routines.PEERS) if name in others]
    return Row(peers, in_f64(reference))


ROWS = {name: row(name) for name in NAMES}
