"""Fourier transforms, their windows and the mel scale. They compute in `f64`."""

from ..elements import from_onnx
from ..graph import Node, operator
from ..kernel import Kernel, Value, put

TAU = "std::f64::consts::TAU"


def transform(k: Kernel, x: Value, axis: int, length: int, count: int, is_inverse: bool) -> Value:
    """The first `count` terms of the transform of `length` terms. The last axis is the real and imaginary part."""
    wide = k.cast(x, "f64")

    def term(i: list[str], r: str) -> str:
        angle = f"({'' if is_inverse else '-'}{TAU} * ({i[axis]} * {r} % {length}) as f64 / {length}.0)"
        same, other = (wide.get([*put(i[:-1], axis, r), part]) for part in (i[-1], f"1 - {i[-1]}"))
        return f"{same} * {angle}.cos() + (2 * {i[-1]} - 1) as f64 * {other} * {angle}.sin()"

    y = k.tensor(
        [*put(x.shape[:-1], axis, count), 2],
        "f64",
        lambda i: k.over("sum", [length], lambda r: term(i, r[0])),
    )
    return k.cast(k.each(f"{y} / {length}.0") if is_inverse else y, x.elem)


@operator("DFT")
def dft(k: Kernel, n: Node, x: Value, length: Value | None = None, along: Value | None = None) -> Value:
    axis = x.axis(along.integer() if along else n.get("axis", -2))
    is_half = n["onesided"] and n["inverse"]
    size = length.integer() if length else 2 * (x.shape[axis] - 1) if is_half else x.shape[axis]
    if not is_half:
        return transform(k, x, axis, size, size // 2 + 1 if n["onesided"] else size, n["inverse"])

    def mirrored(i: list[str]) -> str:
        conjugate = f"(1 - 2 * {i[-1]}) as {x.elem} * {x.get(put(i, axis, f'{size} - {i[axis]}'))}"
        return f"if {i[axis]} <= {size // 2} {{ {x.get(i)} }} else {{ {conjugate} }}"

    return k.narrow(
        transform(k, k.tensor(put(x.shape, axis, size), x.elem, mirrored), axis, size, size, True), -1, 0, 1
    )


@operator("STFT")
def stft(
    k: Kernel, n: Node, x: Value, step: Value, window: Value | None = None, length: Value | None = None
) -> Value:
    size = length.integer() if length else window.size if window else x.shape[1]
    shape = put(x.shape, 1, (x.shape[1] - size) // step.integer() + 1, size)
    frames = k.tensor(shape, x.elem, lambda i: x.at([i[0], f"{i[1]} * {step} + {i[2]}", i[3]]))
    frames = k.each(f"{frames} * {k.along(window, 2, 4)}") if window else frames
    return transform(k, frames, 2, size, size // 2 + 1 if n["onesided"] else size, False)


@operator("BlackmanWindow", "HammingWindow", "HannWindow")
def cosine_window(k: Kernel, n: Node, size: Value) -> Value:
    hamming = [n.get("alpha", 25 / 46), -n.get("beta", 21 / 46)]
    factors = {"BlackmanWindow": [0.42, -0.5, 0.08], "HammingWindow": hamming, "HannWindow": [0.5, -0.5]}[
        n.op
    ]
    period = f"({size} - {1 - n['periodic']}) as f64"

    def element(i: list[str]) -> str:
        return " + ".join(
            f"{it} * ({TAU} * ({at} * {i[0]}) as f64 / {period}).cos()" for at, it in enumerate(factors)
        )

    return k.cast(k.tensor([size.integer()], "f64", element), from_onnx(n["output_datatype"]))


@operator("MelWeightMatrix")
def mel_weights(k: Kernel, n: Node, bands: Value, length: Value, rate: Value, *hertz: Value) -> Value:
    count = bands.integer()
    low, high = (k.each(f"2595.0 * (1.0 + {edge} as f64 / 700.0).log10()", "f64") for edge in hertz)
    mels = k.tensor([count + 2], "f64", lambda i: f"{low} + {i[0]} as f64 * ({high} - {low}) / {count + 2}.0")
    bins = k.each(
        f"(700.0 * (10f64.powf({mels} / 2595.0) - 1.0) * ({length} + 1) as f64 / {rate} as f64).floor()"
    )

    def element(i: list[str]) -> str:
        at, (left, peak, right) = f"({i[0]} as f64)", (bins.at([f"{i[1]} + {side}"]) for side in range(3))
        foot = f"(if {at} < {peak} {{ {left} }} else {{ {right} }})"
        slope = f"if {left} < {at} && {at} < {right} {{ ({at} - {foot}) / ({peak} - {foot}) }} else {{ 0.0 }}"
        return f"if {at} == {peak} {{ 1.0 }} else {{ {slope} }}"

    return k.cast(
        k.tensor([length.integer() // 2 + 1, count], "f64", element), from_onnx(n["output_datatype"])
    )
