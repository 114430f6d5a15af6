"""Fits the polynomials of morok-core/src/math and prints them as Rust.

Needs mpmath. From the repository's root:

    python morok-core/tools/fit.py | rustfmt > morok-core/src/math/tables.rs

Each polynomial is the shortest whose weighted error meets its tolerance after
its coefficients are rounded. The weight turns an error in the polynomial into
the error that it causes in the finished function.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import mpmath as mp  # type: ignore[import-untyped]

mp.mp.dps = 60

Real = Any  # mpmath has no type annotations.
Function = Callable[[Real], Real]

GRID = 600
MAX_TERMS = 30
BITS = {"fast": 24, "single": 24, "double": 53}
TOLERANCES = {"fast": 2e-5, "single": 2e-8, "double": 4e-17}


@dataclass(frozen=True)
class Problem:
    """A function to approximate from `low` to `high`."""

    target: Function
    weight: Function
    low: Real
    high: Real


@dataclass(frozen=True)
class Sample:
    """The target and the weight at one point."""

    x: Real
    target: Real
    weight: Real

    def error(self, coefficients: list[Real]) -> Real:
        """The signed, weighted error of a polynomial, lowest power first."""
        return (mp.polyval(coefficients[::-1], self.x) - self.target) * self.weight


def sample(problem: Problem) -> list[Sample]:
    """Samples at Chebyshev points, which avoid the ends and the middle."""
    middle, radius = (problem.low + problem.high) / 2, (problem.high - problem.low) / 2
    points = [
        middle - radius * mp.cospi(mp.mpf(2 * i + 1) / (2 * GRID)) for i in range(GRID)
    ]
    return [Sample(x, problem.target(x), abs(problem.weight(x))) for x in points]


def alternating_peaks(errors: list[Real], count: int) -> list[int]:
    """The positions of `count` large errors of alternating sign."""
    peaks = [0]
    for i, error in enumerate(errors):
        if (error < 0) != (errors[peaks[-1]] < 0):
            peaks.append(i)
        elif abs(error) > abs(errors[peaks[-1]]):
            peaks[-1] = i
    while len(peaks) > count:
        peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return peaks


def remez(samples: list[Sample], terms: int) -> list[Real]:
    """The polynomial with the least greatest error, by Remez's exchange."""
    reference = [(2 * i + 1) * GRID // (2 * terms + 2) for i in range(terms + 1)]
    while True:
        chosen = [samples[i] for i in reference]
        rows = [
            [s.x**k for k in range(terms)] + [(-1) ** i / s.weight]
            for i, s in enumerate(chosen)
        ]
        *coefficients, level = mp.lu_solve(rows, [s.target for s in chosen])
        errors = [s.error(coefficients) for s in samples]
        if max(map(abs, errors)) <= 1.001 * abs(level):
            return list(coefficients)
        reference = alternating_peaks(errors, terms + 1)


def fit(problem: Problem, precision: str, tolerance: float) -> str:
    """The shortest polynomial within the tolerance, as a comment and a slice."""
    samples = sample(problem)
    for terms in range(1, MAX_TERMS):
        exact = remez(samples, terms)
        with mp.workprec(BITS[precision]):
            rounded = [+c for c in exact]
        error = max(abs(s.error(rounded)) for s in samples)
        if error <= tolerance:
            texts = [
                repr(float(c)) if precision == "double" else f"{float(c):.8e}"
                for c in rounded
            ]
            return f"// Error {float(error):.1e}.\n{precision}: &[{', '.join(texts)}],"
    raise ValueError(f"no {precision} polynomial is within {tolerance}")


def table(name: str, doc: str, problem: Problem, **tolerances: float | None) -> None:
    """Prints a table. A tolerance of None leaves that precision empty."""
    print(f"\n/// {doc}\npub const {name}: Table = Table {{")
    for precision, tolerance in {**TOLERANCES, **tolerances}.items():
        print(
            f"{precision}: &[],"
            if tolerance is None
            else fit(problem, precision, tolerance)
        )
    print("};")


def odd_series(function: Function, limit: Real) -> Problem:
    """P in `function(x) = x + x^3 P(x^2)`, for the least relative error."""
    return Problem(
        lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)),
        0,
        limit**2,
    )


def exponentials() -> None:
    """Prints the tables of exp.rs."""
    half = mp.mpf("0.5001")
    reach = half * mp.ln2
    exp = Problem(lambda r: mp.expm1(r) / r, lambda r: r / mp.exp(r), -reach, reach)
    table("EXP", "`exp(r) = 1 + r P(r)` for `|r| <= ln(2) / 2`.", exp, single=1e-7)
    exp2 = Problem(lambda r: (2**r - 1) / r, lambda r: r / 2**r, -half, half)
    doc = "`2^r = 1 + r P(r)` for `|r| <= 1/2`."
    table("EXP2", doc, exp2)
    table(
        "LOGISTIC", "As `EXP2`, for the activations.", exp2, single=2e-7, double=1e-15
    )
    doc = "As `EXP2`, for an `f32` power computed in `f64`."
    table("POW_EXP2", doc, exp2, fast=None, single=None, double=5e-9)
    excess = Problem(
        lambda r: (mp.expm1(r) - r) / r**2, lambda r: r**2 / mp.expm1(r), -reach, reach
    )
    doc = "`exp(r) = 1 + r + r^2 P(r)` for `|r| <= ln(2) / 2`."
    table("EXP_M1", doc, excess, fast=3e-5, double=3e-17)


def logarithms() -> None:
    """Prints the tables of log.rs and power.rs."""
    narrow = odd_series(mp.atanh, 3 - 2 * mp.sqrt(2))
    series = "`atanh(s) = s + s^3 P(s^2)`"
    table("ATANH", f"{series} for `|s| <= 3 - sqrt(8)`.", narrow)
    wide = odd_series(mp.atanh, mp.mpf(1) / 3)
    table("ATANH_WIDE", f"{series} for `|s| <= 1/3`.", wide, single=2e-7, double=1e-15)
    doc = "As `ATANH`, for an `f32` power computed in `f64`."
    table("POW_ATANH", doc, narrow, fast=None, single=None, double=1e-11)
    tail = replace(
        narrow,
        target=lambda z: (narrow.target(z) - mp.mpf(1) / 3) / z,
        weight=lambda z: narrow.weight(z) * z,
    )
    doc = "`atanh(s) = s + s^3 / 3 + s^5 P(s^2)` for `|s| <= 3 - sqrt(8)`."
    table("ATANH_TAIL", doc, tail, fast=1e-8, single=None, double=2e-20)
    cbrt = Problem(mp.cbrt, lambda v: 1 / mp.cbrt(v), mp.sqrt(2) / 4, mp.sqrt(8))
    doc = "A first guess at `cbrt(v)` for `sqrt(1/8) <= v <= sqrt(8)`."
    table("CBRT", doc, cbrt, fast=2e-2, single=2e-3, double=6e-3)


def trigonometry() -> None:
    """Prints the tables of trig.rs."""
    reach = mp.pi / 4 * mp.mpf("1.01")
    table(
        "SIN",
        "`sin(r) = r + r^3 P(r^2)` for `|r| <= pi / 4`.",
        odd_series(mp.sin, reach),
    )
    cos = Problem(
        lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
        lambda z: z / mp.cos(mp.sqrt(z)),
        0,
        reach**2,
    )
    table("COS", "`cos(r) = 1 + r^2 P(r^2)` for `|r| <= pi / 4`.", cos, single=6e-8)
    tan = odd_series(mp.tan, reach)
    table("TAN", "`tan(r) = r + r^3 P(r^2)` for `|r| <= pi / 4`.", tan, single=3e-8)
    asin = odd_series(mp.asin, mp.mpf("0.5"))
    table("ASIN", "`asin(s) = s + s^3 P(s^2)` for `|s| <= 1/2`.", asin)
    atan = odd_series(mp.atan, mp.mpf(1))
    table("ATAN", "`atan(q) = q + q^3 P(q^2)` for `|q| <= 1`.", atan, single=3e-8)


def error_functions() -> None:
    """Prints the tables of erf.rs and activation.rs."""

    def erf(z: Real) -> Real:
        return mp.erf(mp.sqrt(z))

    def slope(z: Real) -> Real:
        return erf(z) / mp.sqrt(z * (1 - erf(z) ** 2))

    stretch = Problem(
        lambda z: slope(z) - 1, lambda z: (1 - erf(z) ** 2) / slope(z), 0, mp.mpf(15)
    )
    doc = "`erf(x) = w / sqrt(1 + w^2)` with `w = x + x P(x^2)`."
    table("ERF_STRETCH", doc, stretch, single=4e-8, double=None)
    small = Problem(
        lambda z: erf(z) / mp.sqrt(z) - 1, lambda z: mp.sqrt(z) / erf(z), 0, mp.mpf(1)
    )
    table("ERF", "`erf(x) = x + x P(x^2)` for `|x| <= 1`.", small, single=None)

    def unmap(q: Real) -> Real:
        return 3 * (1 + q) / (1 - q)

    def divisor(q: Real) -> Real:
        return mp.exp(-(unmap(q) ** 2)) / mp.erfc(unmap(q))

    erfc = Problem(
        lambda q: (divisor(q) - 1) / unmap(q) - 2,
        lambda q: unmap(q) / divisor(q),
        mp.mpf(-1),
        mp.mpf("24.3") / mp.mpf("30.3"),
    )
    doc = "`erfc(a) = exp(-a^2) / (1 + 2a + a P((a - 3) / (a + 3)))` for `0 <= a <= 27.3`."
    table("ERFC", doc, erfc, single=3e-8, double=5e-17)

    def tail(z: Real) -> Real:
        return mp.ncdf(-mp.sqrt(z))

    gelu = Problem(
        lambda z: mp.log(1 / tail(z) - 1) / mp.sqrt(z),
        lambda z: max(z, mp.sqrt(z)) * tail(z) * (1 - tail(z)),
        0,
        mp.mpf(36),
    )
    doc = "`gelu(x) = x sigmoid(x P(x^2))`."
    table("GELU", doc, gelu, fast=2e-7, single=2e-7, double=None)


def pieces(name: str, doc: str, value: Real, widths: list[int]) -> None:
    """Prints positive floats with these numbers of bits whose sum is nearly `value`."""
    parts = []
    for width in widths:
        parts.append(mp.fadd(value, 0, prec=width, rounding="d"))
        value -= parts[-1]
    print(
        f"\n/// {doc}\npub const {name}: &[f64] = &{[float(part) for part in parts]};"
    )


def main() -> None:
    """Prints the whole file."""
    print(
        "//! Polynomials, lowest power first, and split constants. Written by `tools/fit.py`.\n"
    )
    print("#![allow(clippy::approx_constant, clippy::excessive_precision)]\n")
    print("use super::num::Table;")
    exponentials()
    logarithms()
    trigonometry()
    error_functions()
    for name, value, widths in [
        ("LN_2_SINGLE", mp.ln2, [16, 24]),
        ("LN_2_DOUBLE", mp.ln2, [41, 53]),
        ("LOG10_2_SINGLE", mp.log10(2), [16, 24]),
        ("LOG10_2_DOUBLE", mp.log10(2), [41, 53]),
        ("HALF_PI_SINGLE", mp.pi / 2, [24, 24, 24]),
        ("HALF_PI_DOUBLE", mp.pi / 2, [53, 53, 53]),
        ("HALF_PI_SINGLE_UNFUSED", mp.pi / 2, [33, 53]),
        ("HALF_PI_DOUBLE_UNFUSED", mp.pi / 2, [33, 33, 33, 53]),
    ]:
        pieces(
            name, f"In pieces of {', '.join(map(str, widths))} bits.", +value, widths
        )


if __name__ == "__main__":
    main()
