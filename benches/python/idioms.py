"""What the references of several suites share."""

from __future__ import annotations

from libraries import Array, Function, np


def in_f64(function: Function) -> Function:
    """The function, with those of its arrays that hold floats widened first."""

    def widen(x: Array) -> Array:
        return x.astype("float64") if isinstance(x, np.ndarray) and x.dtype.kind == "f" else x

    return lambda *inputs: function(*map(widen, inputs))


def windows(x: Array, length: int | tuple[int, int], axis: int | tuple[int, int]) -> Array:
    return np.lib.stride_tricks.sliding_window_view(x, length, axis)
