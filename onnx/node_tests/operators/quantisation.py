"""Operators on quantised and packed integers."""

import math

from ..elements import bits, from_onnx
from ..graph import Node, operator
from ..kernel import Kernel, Value, put
from .windows import conv


def spread(k: Kernel, n: Node, parameter: Value, x: Value) -> Value:
    """A scale or zero point for the whole tensor, an axis or blocks, shaped to broadcast with `x`."""
    if block := n.get("block_size"):
        axis = x.axis(n["axis"])
        return k.tensor(x.shape, parameter.elem, lambda i: parameter.at(put(i, axis, f"{i[axis]} / {block}")))
    return k.reshape(parameter, []) if parameter.size == 1 else k.along(parameter, n["axis"], x.rank)


def saturated(k: Kernel, x: Value, zero: Value | None, elem: str) -> Value:
    """Rounds a scaled value, and moves it by the zero point. The cast saturates."""
    return k.each(f"({x}.round_ties_even() as f32{f' + {zero} as f32' if zero else ''}) as {elem}", elem)


def centred(k: Kernel, x: Value, zero: Value | None) -> Value:
    return k.each(f"{x} as i32 - {zero} as i32", "i32") if zero else k.cast(x, "i32")


@operator("QuantizeLinear")
def quantise(k: Kernel, n: Node, x: Value, scale: Value, zero: Value | None = None) -> Value:
    elem = zero.elem if zero else from_onnx(n["output_dtype"]) if n.get("output_dtype") else "u8"
    return saturated(k, k.each(f"{x} / {spread(k, n, scale, x)}"), zero and spread(k, n, zero, x), elem)


@operator("DequantizeLinear")
def dequantise(k: Kernel, n: Node, x: Value, scale: Value, zero: Value | None = None) -> Value:
    return k.each(
        f"{spread(k, n, scale, x)} * {centred(k, x, zero and spread(k, n, zero, x))} as {scale.elem}"
    )


@operator("DynamicQuantizeLinear")
def quantise_dynamically(k: Kernel, n: Node, x: Value) -> list[Value]:
    low, high = k.let(f"{x}.min().min(0.0)", [], "f32"), k.let(f"{x}.max().max(0.0)", [], "f32")
    scale = k.each(f"if {high} == {low} {{ 1.0 }} else {{ ({high} - {low}) / 255.0 }}")
    zero = saturated(k, k.each(f"-{low} / {scale}"), None, "u8")
    return [saturated(k, k.each(f"{x} / {scale}"), zero, "u8"), scale, zero]


@operator("MatMulInteger")
def integer_matmul(
    k: Kernel, n: Node, a: Value, b: Value, a_zero: Value | None = None, b_zero: Value | None = None
) -> Value:
    return k.matmul(centred(k, a, a_zero and k.along(a_zero, 0, 2)), centred(k, b, b_zero))


@operator("ConvInteger")
def integer_conv(
    k: Kernel, n: Node, x: Value, w: Value, x_zero: Value | None = None, w_zero: Value | None = None
) -> Value:
    return conv(k, n, centred(k, x, x_zero), centred(k, w, w_zero and k.along(w_zero, 0, w.rank)))


@operator("QLinearMatMul", "QLinearConv")
def quantised_product(k: Kernel, n: Node, *inputs: Value) -> Value:
    a, a_scale, a_zero, b, b_scale, b_zero, scale, zero = inputs
    product = (integer_conv if n.op == "QLinearConv" else integer_matmul)(k, n, a, b, a_zero, b_zero)
    factor = k.each(f"({a_scale} * {b_scale} / {scale}) as f32", "f32")
    return saturated(k, k.each(f"{factor} * {product} as f32"), zero, zero.elem)


def coding(n: Node) -> tuple[int, int, int]:
    """The radix, the digits in a group, and the bits of a group."""
    radix, digits = (2 ** n["bits"], 1) if n.get("bits") else (n["radix"], n["group_size"])
    return radix, digits, (radix**digits - 1).bit_length()


def regroup_bits(k: Kernel, x: Value, axis: int, old: int, new: int, count: int) -> Value:
    """Cuts the bits of fields that are `old` wide into `count` fields that are `new` wide."""

    def bit(i: list[str], r: str) -> str:
        at = f"({i[axis]} * {new} + {r})"
        return f"({x.get(put(i, axis, f'{at} / {old}'))} as i64 >> ({at} % {old}) & 1) << {r}"

    return k.tensor(put(x.shape, axis, count), "i64", lambda i: k.over("sum", [new], lambda r: bit(i, r[0])))


@operator("Pack")
def pack(k: Kernel, n: Node, x: Value) -> Value:
    (radix, digits, width), axis, elem = coding(n), x.axis(n["axis"]), from_onnx(n["output_type"])
    count = math.ceil(x.shape[axis] / digits)

    def digit(i: list[str], r: str) -> str:
        return f"{x.get(put(i, axis, f'{i[axis]} * {digits} + {r}'))} as i64 * {radix}i64.pow({r} as u32)"

    groups = k.tensor(
        put(x.shape, axis, count), "i64", lambda i: k.over("sum", [digits], lambda r: digit(i, r[0]))
    )
    return k.cast(
        regroup_bits(k, groups, axis, width, bits(elem), math.ceil(count * width / bits(elem))), elem
    )


@operator("Unpack")
def unpack(k: Kernel, n: Node, x: Value, count: Value) -> Value:
    (radix, digits, width), axis = coding(n), x.axis(n["axis"])
    groups = regroup_bits(k, x, axis, bits(x.elem), width, math.ceil(count.integer() / digits))

    def digit(i: list[str]) -> str:
        group = groups.at(put(i, axis, f"{i[axis]} / {digits}"))
        return f"({group} / {radix}i64.pow(({i[axis]} % {digits}) as u32) % {radix}) as u8"

    return k.tensor(put(x.shape, axis, count.integer()), "u8", digit)


# For each of GGUF's formats that the tests use: the elements and the bytes of a block, and its element `e`.
BLOCKS = {
    "gguf:q4_0": (32, 18, "half(0) * (nibble(2) - 8) as f32"),
    "gguf:q5_1": (32, 24, "half(0) * (nibble(8) | (byte(4 + e / 8) >> (e % 8) & 1) << 4) as f32 + half(2)"),
    "gguf:iq4_nl": (
        32,
        18,
        "half(0) * [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113][nibble(2)] as f32",
    ),
    "gguf:mxfp4": (
        32,
        17,
        (
            "let value = [0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12][nibble(1)];"
            " ((byte(0) - 128) as f32).exp2() * value as f32"
        ),
    ),
    "gguf:q2_k": (
        256,
        84,
        (
            "let (scales, code) = (byte(e / 16), byte(16 + e / 128 * 32 + e % 32) >> (e % 128 / 32 * 2) & 3);"
            " half(80) * (scales & 15) as f32 * code as f32 - half(82) * (scales >> 4) as f32"
        ),
    ),
}


@operator("DequantizePacked")
def dequantise_blocks(k: Kernel, n: Node, x: Value) -> Value:
    elements, size, formula = BLOCKS[n["format"]]
    blocks = k.reshape(x, [x.size // size, size])

    def element(i: list[str]) -> str:
        return (
            f"{{ let e = {i[1]}; let byte = |at| {blocks.at([i[0], 'at'])} as i64;"
            " let half = |at| f16::from_bits((byte(at) | byte(at + 1) << 8) as u16) as f32;"
            f" let nibble = |at| byte(at + e % 16) >> (e / 16 * 4) & 15; {formula} }}"
        )

    y = k.tensor([blocks.shape[0], elements], "f32", element)
    return k.cast(k.reshape(y, n["shape"]), from_onnx(n["output_dtype"]))
