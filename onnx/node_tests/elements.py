"""Morok's element types, and how a number of each is written."""

import math
from typing import Any

import ml_dtypes
import numpy as np
from onnx import TensorProto, helper

DTYPES: dict[str, np.dtype] = {
    "bool": np.dtype(bool),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    **{f"{kind}{8 * size}": np.dtype(f"{kind}{size}") for kind in "ui" for size in (1, 2, 4, 8)},
    **{f"f{8 * size}": np.dtype(f"f{size}") for size in (2, 4, 8)},
}
ELEMS = {dtype: elem for elem, dtype in DTYPES.items()}


class LeftOut(Exception):
    """A test cannot be a kernel. The message says why."""


def from_onnx(code: int) -> str:
    """The element type for a `TensorProto.DataType`."""
    if elem := ELEMS.get(helper.tensor_dtype_to_np_dtype(code)):
        return elem
    name = TensorProto.DataType.Name(code)
    lacking = {"STRING": "strings", "FLOAT": "floats of under 16 bits", "INT": "integers of under 8 bits"}
    kind = next((kind for word, kind in lacking.items() if word in name), name.lower())
    raise LeftOut(f"the language has no {kind}")


def is_float(elem: str) -> bool:
    return "f" in elem


def is_half(elem: str) -> bool:
    return elem in ("f16", "bf16")


def widened(elem: str) -> str:
    """The type that computes for `elem`."""
    return "f32" if is_half(elem) else elem


def bits(elem: str) -> int:
    return 8 * DTYPES[elem].itemsize


def lowest(elem: str) -> str:
    return literal(-math.inf, elem) if is_float(elem) else f"{elem}::MIN"


def literal(value: Any, elem: str) -> str:
    """An expression of type `elem` that needs no brackets."""
    if elem == "bool":
        return str(bool(value)).lower()
    if is_half(elem):
        return f"({literal(value, 'f32')} as {elem})"
    number = float(value) if is_float(elem) else int(value)
    if math.isnan(number):
        return f"{elem}::NAN"
    if math.isinf(number):
        return f"{elem}::INFINITY" if number > 0 else f"{elem}::NEG_INFINITY"
    text = f"{number!r}{elem}"
    return f"({text})" if text.startswith("-") else text
