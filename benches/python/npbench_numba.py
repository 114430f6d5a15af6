"""The NPBench programs as loops for Numba, but for those that BLAS or a convolution dominates.

Where threads add to one result, each has a share of the rows and a sum of its own.
"""

from __future__ import annotations

from libraries import Array, Function, in_numba, np, numba


def arc_distance(t1: Array, p1: Array, t2: Array, p2: Array) -> Array:
    distance = np.empty(len(t1))
    for i in numba.prange(len(t1)):
        h = np.sin((t2[i] - t1[i]) / 2) ** 2
        h += np.cos(t1[i]) * np.cos(t2[i]) * np.sin((p2[i] - p1[i]) / 2) ** 2
        distance[i] = 2 * np.arctan2(np.sqrt(h), np.sqrt(1 - h))
    return distance


def atax(a: Array, x: Array) -> Array:
    threads = numba.get_num_threads()
    sums = np.zeros((threads, len(x)))
    for t in numba.prange(threads):
        for i in range(t * len(a) // threads, (t + 1) * len(a) // threads):
            dot = 0.0
            for j in range(len(x)):
                dot += a[i, j] * x[j]
            for j in range(len(x)):
                sums[t, j] += dot * a[i, j]
    return sums.sum(0)


def azimint_hist(data: Array, radius: Array, bins: int) -> Array:
    low = high = radius[0]
    for i in numba.prange(len(radius)):
        low = min(low, radius[i])
        high = max(high, radius[i])
    threads, scale = numba.get_num_threads(), bins / (high - low)
    sums = np.zeros((threads, bins, 2))
    for t in numba.prange(threads):
        start, end = t * len(data) // threads, (t + 1) * len(data) // threads
        values, radii = data[start:end], radius[start:end]
        for n in range(len(values)):
            at = np.uint64(min(int((radii[n] - low) * scale), bins - 1))
            sums[t, at, 0] += values[n]
            sums[t, at, 1] += 1
    total = sums.sum(0)
    return total[:, 0] / total[:, 1]


def azimint_naive(data: Array, radius: Array, bins: int) -> Array:
    means, top = np.empty(bins), radius.max()
    for b in numba.prange(bins):
        # With fast arithmetic, the last edge could round to above the largest radius.
        low, high = top * b / bins, min(top * (b + 1) / bins, top)
        total = count = 0.0
        for i in range(len(data)):
            inside = (low <= radius[i]) & (radius[i] < high)
            total += data[i] * inside
            count += inside
        means[b] = total / count
    return means


def bicg(a: Array, p: Array, r: Array) -> tuple[Array, Array]:
    threads = numba.get_num_threads()
    sums, q = np.zeros((threads, len(p))), np.empty(len(r))
    for t in numba.prange(threads):
        for i in range(t * len(a) // threads, (t + 1) * len(a) // threads):
            dot, factor = 0.0, r[i]
            for j in range(len(p)):
                dot += a[i, j] * p[j]
                sums[t, j] += factor * a[i, j]
            q[i] = dot
    return sums.sum(0), q


def compute(x: Array, y: Array, a: int, b: int, c: int) -> Array:
    result = np.empty_like(x)
    for i in numba.prange(len(x)):
        for j in range(x.shape[1]):
            result[i, j] = min(max(x[i, j], 2), 10) * a + y[i, j] * b + c
    return result


def crc16(data: Array) -> int:
    crc = np.uint32(0xFFFF)
    for byte in data:
        crc = np.uint32(crc ^ byte)
        for _ in range(8):
            crc = np.uint32((crc >> 1) ^ 0x8408) if crc & 1 else np.uint32(crc >> 1)
    last = ~crc & 0xFFFF
    return ((last << 8) | (last >> 8)) & 0xFFFF


def deriche(alpha: float, x: Array) -> Array:
    e = np.exp(-alpha)
    k = (1 - e) ** 2 / (1 + alpha * e - np.exp(2 * alpha))
    a2, a3, a4, b1, b2 = k * e * (alpha - 1), k * e * (alpha + 1), -k * e * e, 2**-alpha, -e * e
    (height, width), threads = x.shape, numba.get_num_threads()
    across, result = np.empty_like(x), np.empty_like(x)
    for i in numba.prange(height):
        y = yy = x1 = x2 = 0.0
        for j in range(width):
            y, yy, x1 = k * x[i, j] + a2 * x1 + b2 * yy + b1 * y, y, x[i, j]
            across[i, j] = y
        y = yy = x1 = 0.0
        for j in range(width - 1, -1, -1):
            y, yy, x1, x2 = a3 * x1 + a4 * x2 + b2 * yy + b1 * y, y, x[i, j], x1
            across[i, j] += y
    # The last two results and inputs of each column, for each direction.
    states = np.zeros((threads, 2, 4, width))
    for t in numba.prange(threads):
        start, end = t * width // threads, (t + 1) * width // threads
        down, up = states[t, 0], states[t, 1]
        for row in range(height):
            source, to = across[row, start:end], result[row, start:end]
            for j in range(len(to)):
                new = k * source[j] + a2 * down[2, j] + b1 * down[0, j] + b2 * down[1, j]
                down[0, j], down[1, j], down[2, j] = new, down[0, j], source[j]
                to[j] = new
        for row in range(height - 1, -1, -1):
            source, to = across[row, start:end], result[row, start:end]
            for j in range(len(to)):
                new = a3 * up[2, j] + a4 * up[3, j] + b1 * up[0, j] + b2 * up[1, j]
                up[0, j], up[1, j], up[2, j], up[3, j] = new, up[0, j], source[j], up[2, j]
                to[j] += new
    return result


def gemver(
    alpha: float,
    beta: float,
    a: Array,
    u1: Array,
    v1: Array,
    u2: Array,
    v2: Array,
    w: Array,
    x: Array,
    y: Array,
    z: Array,
) -> tuple[Array, Array, Array]:
    size, threads = len(a), numba.get_num_threads()
    sums = np.zeros((threads, size))
    for t in numba.prange(threads):
        for i in range(t * size // threads, (t + 1) * size // threads):
            first, second, factor = u1[i], u2[i], y[i]
            for j in range(size):
                new = a[i, j] + first * v1[j] + second * v2[j]
                a[i, j] = new
                sums[t, j] += factor * new
    total = sums.sum(0)
    for j in range(size):
        x[j] += beta * total[j] + z[j]
    for row in numba.prange(size):
        dot = 0.0
        for j in range(size):
            dot += a[row, j] * x[j]
        w[row] += alpha * dot
    return a, w, x


def gesummv(alpha: float, beta: float, a: Array, b: Array, x: Array) -> Array:
    y = np.empty(len(a))
    for i in numba.prange(len(a)):
        first = second = 0.0
        for j in range(len(x)):
            first += a[i, j] * x[j]
            second += b[i, j] * x[j]
        y[i] = alpha * first + beta * second
    return y


def go_fast(a: Array) -> Array:
    trace = 0.0
    for i in range(len(a)):
        trace += np.tanh(a[i, i])
    result = np.empty_like(a)
    for row in numba.prange(len(a)):
        for j in range(len(a)):
            result[row, j] = a[row, j] + trace
    return result


def hdiff(x: Array, out: Array, coeff: Array) -> Array:
    def lap(i: int, j: int, k: int) -> float:
        """Around the place one further on each of the first two axes."""
        around = x[i + 2, j + 1, k] + x[i, j + 1, k] + x[i + 1, j + 2, k] + x[i + 1, j, k]
        return 4 * x[i + 1, j + 1, k] - around

    def limit(r: float, d: float) -> float:
        return 0.0 if r * d > 0 else r

    for row in numba.prange(len(out)):
        i = np.int64(row)
        for j in range(out.shape[1]):
            for k in range(out.shape[2]):
                mid, value = lap(i + 1, j + 1, k), x[i + 2, j + 2, k]
                out[i, j, k] = value - coeff[i, j, k] * (
                    limit(lap(i + 2, j + 1, k) - mid, x[i + 3, j + 2, k] - value)
                    - limit(mid - lap(i, j + 1, k), value - x[i + 1, j + 2, k])
                    + limit(lap(i + 1, j + 2, k) - mid, x[i + 2, j + 3, k] - value)
                    - limit(mid - lap(i + 1, j, k), value - x[i + 2, j + 1, k])
                )
    return out


def mandelbrot(only_escaped: bool) -> Function:
    def program(
        x0: float, x1: float, y0: float, y1: float, horizon: float, nx: int, ny: int, limit: int
    ) -> tuple[Array, Array, Array]:
        xs, ys, counts = np.empty((ny, nx)), np.empty((ny, nx)), np.empty((ny, nx), np.int64)
        bound, threads = horizon * horizon, numba.get_num_threads()
        # The middle rows take longest, so the threads take rows by turns.
        for t in numba.prange(threads):
            for i in range(np.int64(t), ny, threads):
                for j in range(nx):
                    re, im = x0 + (x1 - x0) / (nx - 1) * j, y0 + (y1 - y0) / (ny - 1) * i
                    x, y, steps = 0.0, 0.0, 0
                    while steps < limit and (
                        x * x + y * y <= bound if only_escaped else x * x + y * y < bound
                    ):
                        x, y, steps = x * x - y * y + re, 2 * x * y + im, steps + 1
                    if not only_escaped:
                        steps = 0 if steps == limit else steps - 1
                    elif x * x + y * y <= bound:
                        x, y, steps = 0.0, 0.0, 0
                    xs[i, j], ys[i, j], counts[i, j] = x, y, steps
        return xs, ys, counts

    return program


def mvt(x1: Array, x2: Array, y1: Array, y2: Array, a: Array) -> tuple[Array, Array]:
    size, threads = len(a), numba.get_num_threads()
    sums = np.zeros((threads, size))
    for t in numba.prange(threads):
        for i in range(t * size // threads, (t + 1) * size // threads):
            dot, factor = 0.0, y2[i]
            for j in range(size):
                dot += a[i, j] * y1[j]
                sums[t, j] += factor * a[i, j]
            x1[i] += dot
    x2 += sums.sum(0)
    return x1, x2


def scattering_self_energies(near: Array, dh: Array, g: Array, d: Array, sigma: Array) -> Array:
    """The momenta, energies and rows of `g` make one long axis, which the inner loops run along."""
    atoms, neighbours, directions, orbitals = dh.shape[:4]
    (momenta, energies), shifts = g.shape[:2], d.shape[1]
    block = momenta * orbitals
    length = energies * block
    for a in numba.prange(atoms):
        # The real and imaginary parts are apart, so that those loops are vectorised.
        gs, hg = np.empty((2, orbitals, length)), np.empty((2, length))
        total = np.zeros((2, orbitals, length))
        for b in range(neighbours):
            for c, t, e, k, r in np.ndindex(2, orbitals, energies, momenta, orbitals):
                gs[c, t, e * block + k * orbitals + r] = g[k, e, near[a, b], r, t, c]
            for i, t in np.ndindex(directions, orbitals):
                for n in range(length):
                    hg[0, n] = hg[1, n] = 0
                for s in range(orbitals):
                    re, im = dh[a, b, i, s, t, 0], dh[a, b, i, s, t, 1]
                    for n in range(length):
                        p, q = gs[0, s, n], gs[1, s, n]
                        hg[0, n] += p * re - q * im
                        hg[1, n] += p * im + q * re
                for w, s in np.ndindex(shifts, orbitals):
                    hd = 0j
                    for m, j in np.ndindex(len(d), directions):
                        factor = complex(d[m, w, a, b, i, j, 0], d[m, w, a, b, i, j, 1])
                        hd += complex(dh[a, b, j, t, s, 0], dh[a, b, j, t, s, 1]) * factor
                    reals, imaginaries = total[0, s, w * block :], total[1, s, w * block :]
                    for n in range(len(reals)):
                        p, q = hg[0, n], hg[1, n]
                        reals[n] += p * hd.real - q * hd.imag
                        imaginaries[n] += p * hd.imag + q * hd.real
        for c, s, e, k, r in np.ndindex(2, orbitals, energies, momenta, orbitals):
            sigma[k, e, a, r, s, c] += total[c, s, e * block + k * orbitals + r]
    return sigma


def spmv(starts: Array, columns: Array, values: Array, x: Array) -> Array:
    y = np.empty(len(starts) - 1)
    for i in numba.prange(len(y)):
        total = 0.0
        for k in range(starts[i], starts[i + 1]):
            total += values[k] * x[columns[k]]
        y[i] = total
    return y


def vadv(out: Array, u: Array, w: Array, pos: Array, tens: Array, dtr: float) -> Array:
    rows, columns, levels = out.shape
    for i in numba.prange(rows):
        cs, ds = np.empty(levels), np.empty(levels)
        for j in range(columns):
            c = d = x = 0.0
            for k in range(levels):
                below, above = max(k - 1, 0), min(k + 1, levels - 1)
                lower = -0.125 * (w[i + 1, j, k] + w[i, j, k]) if k > 0 else 0.0
                upper = 0.125 * (w[i + 1, j, above] + w[i, j, above]) if k < levels - 1 else 0.0
                right = dtr * pos[i, j, k] + tens[i, j, k] + out[i, j, k]
                right -= lower * (u[i, j, below] - u[i, j, k]) + upper * (u[i, j, above] - u[i, j, k])
                inverse = 1 / (dtr - lower - upper - c * lower)
                c = cs[k] = upper * inverse
                d = ds[k] = (right - d * lower) * inverse
            for k in range(levels - 1, -1, -1):
                x = ds[k] - cs[k] * x
                out[i, j, k] = dtr * (x - pos[i, j, k])
    return out


PARALLEL: list[Function] = [
    *(arc_distance, atax, azimint_hist, azimint_naive, bicg, compute, deriche, gemver, gesummv, go_fast),
    *(hdiff, mvt, scattering_self_energies, spmv, vadv),
]

PEERS = {function.__name__: in_numba(function, parallel=True) for function in PARALLEL} | {
    "crc16": in_numba(crc16, parallel=False),
    "mandelbrot1": in_numba(mandelbrot(only_escaped=False), parallel=True),
    "mandelbrot2": in_numba(mandelbrot(only_escaped=True), parallel=True),
}
