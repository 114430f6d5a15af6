"""Matrix products and determinants."""

import itertools

import numpy as np

from ..elements import literal
from ..graph import Node, operator
from ..kernel import Kernel, Value, listed


@operator("MatMul")
def matmul(k: Kernel, n: Node, a: Value, b: Value) -> Value:
    return k.matmul(a, b)


@operator("Gemm")
def gemm(k: Kernel, n: Node, a: Value, b: Value, c: Value | None = None) -> Value:
    product = k.matmul(
        k.transpose(a) if n["transA"] and a.rank > 1 else a, k.transpose(b) if n["transB"] else b
    )
    y = k.each(f"{literal(n['alpha'], a.elem)} * {product}")
    return k.each(f"{y} + {literal(n['beta'], a.elem)} * {c}") if c and n["beta"] else y


@operator("GroupedMatMul")
def grouped_matmul(k: Kernel, n: Node, x: Value, w: Value, groups: Value, bias: Value | None = None) -> Value:
    w = k.transpose(w) if n["transB"] else w

    def element(i: list[str]) -> str:
        group = groups.at(i[:2])
        product = k.over("sum", x.shape[1:], lambda r: f"{x.at([i[0], *r])} * {w.at([group, *r, i[2]])}")
        return f"{product} + {bias.at([group, i[2]])}" if bias else product

    return k.tensor([*groups.shape, w.shape[2]], x.elem, element)


@operator("Einsum")
def einsum(k: Kernel, n: Node, *inputs: Value) -> Value:
    shape = np.einsum(n["equation"], *(np.zeros(x.shape) for x in inputs)).shape
    return k.let(f'einsum("{n["equation"]}", {listed(inputs)})', shape, inputs[0].elem)


@operator("Det")
def determinant(k: Kernel, n: Node, x: Value) -> Value:
    """By Leibniz's formula, as the matrices are tiny."""
    orders = list(itertools.permutations(range(x.shape[-1])))
    columns = k.constant(orders)
    signs = k.constant(
        [(-1) ** sum(a > b for a, b in itertools.combinations(it, 2)) for it in orders], x.elem
    )

    def term(i: list[str], p: list[str]) -> str:
        return f"{signs.at(p)} * {k.over('prod', x.shape[-1:], lambda r: x.at([*i, *r, columns.at(p + r)]))}"

    return k.tensor(x.shape[:-2], x.elem, lambda i: k.over("sum", signs.shape, lambda p: term(i, p)))
