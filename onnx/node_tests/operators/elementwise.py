"""Operators that work element by element."""

import functools
from dataclasses import replace

from ..elements import DTYPES, bits, from_onnx, is_float, literal
from ..graph import Node, operator
from ..kernel import Kernel, Value

# These are methods of the same name.
TRIGONOMETRIC = ("Acos", "Asin", "Atan", "Cos", "Cosh", "Sin", "Sinh", "Tan", "Tanh")
OTHER_METHODS = ("Abs", "Ceil", "Erf", "Exp", "Floor", "Relu", "Sigmoid", "Softplus", "Sqrt")
# `{0}` and `{1}` are the inputs, and a name is an attribute. The result has the type of the first input.
FORMULAS = {
    **{name: f"{{0}}.{name.lower()}()" for name in TRIGONOMETRIC + OTHER_METHODS},
    "Acosh": "({0} + (({0} - 1.0) * ({0} + 1.0)).sqrt()).ln()",
    "Add": "{0} + {1}",
    "And": "{0} & {1}",
    "Asinh": "({0}.abs() + {0} * {0} / (1.0 + {0}.hypot(1.0))).ln_1p().copysign({0})",
    "Atanh": "0.5 * ({0}.ln_1p() - (-{0}).ln_1p())",
    "Binarizer": "select({0} > {threshold}, {one}, {zero})",
    "BitwiseAnd": "{0} & {1}",
    "BitwiseNot": "!{0}",
    "BitwiseOr": "{0} | {1}",
    "BitwiseXor": "{0} ^ {1}",
    "Celu": "{0}.relu() + ({alpha} * ({0} / {alpha}).exp_m1()).minimum(0.0)",
    "Div": "{0} / {1}",
    "Elu": "select({0} < 0.0, {alpha} * {0}.exp_m1(), {0})",
    "Expm1": "{0}.exp_m1()",
    "HardSigmoid": "({alpha} * {0} + {beta}).clamp(0.0, 1.0)",
    "HardSwish": "{0} * ({0} / 6.0 + 0.5).clamp(0.0, 1.0)",
    "LeakyRelu": "select({0} < 0.0, {alpha} * {0}, {0})",
    "Log": "{0}.ln()",
    "Log1p": "{0}.ln_1p()",
    "Mish": "{0} * {0}.softplus().tanh()",
    "Mul": "{0} * {1}",
    "Neg": "-{0}",
    "Not": "!{0}",
    "Or": "{0} | {1}",
    "PRelu": "select({0} < {zero}, {0} * {1}, {0})",
    "Reciprocal": "{0}.recip()",
    "Round": "{0}.round_ties_even()",
    "Selu": "{gamma} * select({0} > 0.0, {0}, {alpha} * {0}.exp_m1())",
    "Shrink": "select({0} < -{lambd}, {0} + {bias}, select({0} > {lambd}, {0} - {bias}, {zero}))",
    "Sign": "select({0} == {zero}, {zero}, {0}.signum())",
    "Softsign": "{0} / (1.0 + {0}.abs())",
    "Sub": "{0} - {1}",
    "SwiGLU": "{0} * ({alpha} * {0}).sigmoid() * {1}",
    "Swish": "{0} * ({alpha} * {0}).sigmoid()",
    "ThresholdedRelu": "select({0} > {alpha}, {0}, {zero})",
    "Xor": "{0} ^ {1}",
}
COMPARISONS = {"Equal": "==", "Greater": ">", "GreaterOrEqual": ">=", "Less": "<", "LessOrEqual": "<="}


@operator(*FORMULAS)
def formula(k: Kernel, n: Node, *inputs: Value) -> Value:
    numbers = {"zero": 0, "one": 1} | n.attributes
    literals = {name: literal(number, inputs[0].elem) for name, number in numbers.items()}
    return k.each(FORMULAS[n.op].format(*inputs, **literals))


@operator(*COMPARISONS)
def compare(k: Kernel, n: Node, a: Value, b: Value) -> Value:
    return k.each(f"{a} {COMPARISONS[n.op]} {b}", "bool")


@operator("IsNaN")
def is_nan(k: Kernel, n: Node, x: Value) -> Value:
    return k.each(f"{x}.is_nan()", "bool")


@operator("IsInf")
def is_inf(k: Kernel, n: Node, x: Value) -> Value:
    positive, negative = (literal(n[f"detect_{sign}"], "bool") for sign in ("positive", "negative"))
    return k.each(f"{x}.is_infinite() & select({x} > 0.0, {positive}, {negative})", "bool")


@operator("Where")
def where(k: Kernel, n: Node, condition: Value, a: Value, b: Value) -> Value:
    return k.each(f"select({condition}, {a}, {b})", a.elem)


@operator("Max", "Min")
def extreme(k: Kernel, n: Node, *inputs: Value) -> Value:
    method = n.op.lower() + ("imum" if is_float(inputs[0].elem) else "")
    return functools.reduce(lambda a, b: k.each(f"{a}.{method}({b})"), inputs)


@operator("Sum", "Mean")
def total(k: Kernel, n: Node, *inputs: Value) -> Value:
    terms = " + ".join(map(str, inputs))
    return k.each(terms if n.op == "Sum" else f"({terms}) / {len(inputs)}.0")


@operator("Clip")
def clip(k: Kernel, n: Node, x: Value, low: Value | None = None, high: Value | None = None) -> Value:
    x = k.each(f"select({x} < {low}, {low}, {x})") if low else x
    return k.each(f"select({x} > {high}, {high}, {x})") if high else x


@operator("Gelu", "GeGLU")
def gelu(k: Kernel, n: Node, x: Value, factor: Value | None = None) -> Value:
    y = k.each(f"{x}.gelu_tanh()" if n["approximate"] == "tanh" else f"{x}.gelu()")
    return k.each(f"{y} * {factor}") if factor else y


@operator("Pow")
def power(k: Kernel, n: Node, x: Value, y: Value) -> Value:
    if is_float(x.elem):
        return k.each(f"{x}.powf({k.cast(y, x.elem)})" if is_float(y.elem) else f"{x}.powi({y} as i32)")
    if is_float(y.elem):
        return k.each(f"({x} as f64).powf({y} as f64) as {x.elem}")
    return k.each(f"{x}.pow({y} as u32)")


@operator("Mod")
def modulo(k: Kernel, n: Node, a: Value, b: Value) -> Value:
    rest, zero = k.each(f"{a} % {b}"), literal(0, a.elem)
    if n["fmod"]:
        return rest
    exact = f"{rest}.copysign({b})" if is_float(a.elem) else zero
    return k.each(
        f"select({rest} == {zero}, {exact}, select(({rest} < {zero}) != ({b} < {zero}), {rest} + {b}, {rest}))"
    )


@operator("BitShift")
def shift(k: Kernel, n: Node, x: Value, count: Value) -> Value:
    """Morok masks a count, and ONNX shifts every bit out."""
    fits = k.each(f"({count} as u64) < {bits(x.elem)}", "bool")
    if n["direction"] == "LEFT":
        return k.each(f"select({fits}, {x} << {count}, 0)", x.elem)
    return k.each(f"select({fits}, {x} >> {count}, {x} >> {bits(x.elem) - 1} >> 1)", x.elem)


@operator("Cast")
def cast(k: Kernel, n: Node, x: Value) -> Value:
    return k.cast(x, from_onnx(n["to"]))


@operator("CastLike")
def cast_like(k: Kernel, n: Node, x: Value, like: Value) -> Value:
    y = k.cast(x, like.elem)
    return replace(y, source=lambda: x.read().astype(DTYPES[y.elem]), is_constant=x.is_constant)


@operator("BitCast")
def bit_cast(k: Kernel, n: Node, x: Value) -> Value:
    elem = from_onnx(n["to"])
    word = f"{x}.to_bits()" if is_float(x.elem) else f"{x} as u{bits(elem)}"
    return k.each(f"{elem}::from_bits({word})" if is_float(elem) else f"{word} as {elem}", elem)
