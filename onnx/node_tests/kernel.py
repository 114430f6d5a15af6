"""Writes the text of one kernel, a `let` at a time."""

import hashlib
import itertools
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .elements import ELEMS, is_half, literal

VARIABLE = re.compile(r"\bv\d+\b")

Subscripts = Sequence[str | int]
Body = Callable[[list[str]], str]


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def put(items: Sequence, at: int, *others: object) -> list:
    """`items` with `others` in the place of one of them."""
    return [*items[:at], *others, *items[at + 1 :]]


def ravel(subscripts: Subscripts, shape: Sequence[int]) -> str:
    """The row-major position of an element."""
    terms = (f"({at}) * {math.prod(shape[axis + 1 :])}" for axis, at in enumerate(subscripts))
    return f"({' + '.join(terms) or '0i64'})"


def unravel(position: str, shape: Sequence[int]) -> list[str]:
    """The subscripts of a row-major position."""
    return [f"({position} / {math.prod(shape[axis + 1 :])} % {size})" for axis, size in enumerate(shape)]


@dataclass(frozen=True)
class Value:
    """A variable of the kernel, which formats as its name."""

    name: str
    shape: tuple[int, ...]
    elem: str
    # Computes it outside Morok, which is only for what fixes a shape or an axis.
    source: Callable[[], np.ndarray] | None = None
    # Whether constants and shapes alone decide it.
    is_constant: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def type(self) -> str:
        return f"Tensor<{listed([self.elem, *self.shape])}>"

    def axis(self, axis: int) -> int:
        return axis % self.rank

    def at(self, subscripts: Subscripts) -> str:
        return f"{self}[[{listed(subscripts)}]]" if self.shape else self.name

    def get(self, subscripts: Subscripts, outside: str | None = None) -> str:
        """An element, which outside the bounds is zero unless told."""
        return f"{self}.get([{listed(subscripts)}]).unwrap_or({outside or literal(0, self.elem)})"

    def read(self) -> np.ndarray:
        assert self.source, f"{self} is not a value of the graph"
        return self.source()

    def ints(self) -> list[int]:
        return [int(item) for item in self.read().flat]

    def integer(self) -> int:
        return self.ints()[0]


@dataclass(frozen=True)
class Function:
    """A finished kernel. Equal texts have one name."""

    name: str
    text: str
    # The element type of each parameter.
    parameters: tuple[str, ...]
    results: int


class Kernel:
    def __init__(self) -> None:
        self.values: dict[str, Value] = {}
        self.definitions: dict[str, str] = {}
        self.counter = itertools.count()

    def declare(self, shape: Sequence[int], elem: str) -> Value:
        value = Value(f"v{next(self.counter)}", tuple(map(int, shape)), elem)
        self.values[value.name] = value
        return value

    def parameter(self, data: np.ndarray) -> Value:
        return replace(self.declare(data.shape, ELEMS[data.dtype]), source=lambda: data)

    def let(self, expression: str, shape: Sequence[int], elem: str) -> Value:
        """Declares its type, so that Morok checks the shape that the translation expects."""
        value = self.declare(shape, elem)
        self.definitions[value.name] = expression
        return value

    def each(self, expression: str, elem: str | None = None) -> Value:
        """An element-by-element expression. Its type is that of its first variable unless told."""
        operands = [self.values[name] for name in VARIABLE.findall(expression)]
        shape = np.broadcast_shapes(*(operand.shape for operand in operands))
        return self.let(expression, shape, elem or operands[0].elem)

    def indices(self, count: int) -> list[str]:
        return [f"j{next(self.counter)}" for _ in range(count)]

    def over(self, form: str, extents: Subscripts, body: Body) -> str:
        """The text of `tensor`, `sum` or another form that runs some indices over extents."""
        indices = self.indices(len(extents))
        return f"{form}([{listed(extents)}], |{listed(indices)}| {body(indices)})" if indices else body([])

    def tensor(self, shape: Sequence[int], elem: str, body: Body) -> Value:
        return self.let(self.over("tensor", shape, body), shape, elem)

    def scatter_add(
        self,
        shape: Sequence[int],
        elem: str,
        extents: Sequence[int],
        body: Callable[[list[str]], tuple[Subscripts, str]],
    ) -> Value:
        indices = self.indices(len(extents))
        place, term = body(indices)
        closure = f"|{listed(indices)}| ([{listed(place)}], {term})"
        return self.let(f"scatter_add([{listed(shape)}], [{listed(extents)}], {closure})", shape, elem)

    def full(self, shape: Sequence[int], elem: str, number: float) -> Value:
        return self.tensor(shape, elem, lambda _: literal(number, elem))

    def constant(self, items: object, elem: str | None = None) -> Value:
        data = np.asarray(items)
        kind = elem or ELEMS[data.dtype]

        def nested(part: np.ndarray) -> str:
            return f"[{listed(map(nested, part))}]" if part.ndim else literal(part, kind)

        value = self.let(nested(data), data.shape, kind) if data.size else self.full(data.shape, kind, 0)
        return replace(value, source=lambda: data, is_constant=True)

    def cast(self, x: Value, elem: str) -> Value:
        if elem == x.elem:
            return x
        return self.each(f"{x} != {literal(0, x.elem)}" if elem == "bool" else f"{x} as {elem}", elem)

    def rounded(self, x: Value) -> Value:
        """ONNX rounds a half float after every step, and Morok only where it is told to."""
        return self.each(f"{x} as {x.elem}") if is_half(x.elem) else x

    def reshape(self, x: Value, shape: Sequence[int]) -> Value:
        if tuple(shape) == x.shape:
            return x
        return self.let(f"{x}.reshape([{listed(shape)}])", shape, x.elem)

    def broadcast(self, x: Value, shape: Sequence[int]) -> Value:
        if tuple(shape) == x.shape:
            return x
        return self.let(f"{x}.broadcast([{listed(shape)}])", shape, x.elem)

    def along(self, x: Value, axis: int, rank: int) -> Value:
        """A vector, shaped to broadcast along one axis of a tensor of this rank."""
        return self.reshape(x, [x.size] + [1] * (rank - 1 - axis % rank))

    def permute(self, x: Value, order: Sequence[int]) -> Value:
        if list(order) == sorted(order):
            return x
        return self.let(f"{x}.permute([{listed(order)}])", [x.shape[axis] for axis in order], x.elem)

    def transpose(self, x: Value) -> Value:
        return self.let(f"{x}.t()", [*x.shape[:-2], x.shape[-1], x.shape[-2]], x.elem)

    def flip(self, x: Value, axis: int) -> Value:
        return self.let(f"{x}.flip({axis})", x.shape, x.elem)

    def narrow(self, x: Value, axis: int, start: int, length: int) -> Value:
        return self.let(f"{x}.narrow({axis}, {start}, {length})", put(x.shape, x.axis(axis), length), x.elem)

    def pick(self, x: Value, axis: int, at: int) -> Value:
        """One slice, without its axis."""
        return self.let(f"{x}.narrow({axis}, {at}, 1).squeeze({axis})", put(x.shape, x.axis(axis)), x.elem)

    def pad(self, x: Value, pads: Sequence[tuple[int, int]], fill: str) -> Value:
        shape = [before + size + after for size, (before, after) in zip(x.shape, pads, strict=True)]
        return self.let(f"{x}.pad([{listed(pads)}], {fill})", shape, x.elem)

    def concat(self, axis: int, parts: Sequence[Value]) -> Value:
        shape = put(parts[0].shape, parts[0].axis(axis), sum(part.shape[axis] for part in parts))
        return self.let(f"concat({axis}, [{listed(parts)}])", shape, parts[0].elem)

    def stack(self, axis: int, parts: Sequence[Value]) -> Value:
        shape = [*parts[0].shape[:axis], 1, *parts[0].shape[axis:]]
        return self.concat(axis, [self.let(f"{part}.unsqueeze({axis})", shape, part.elem) for part in parts])

    def matmul(self, a: Value, b: Value) -> Value:
        columns = b.shape[-1:] if b.rank > 1 else ()
        shape = [*np.broadcast_shapes(a.shape[:-2], b.shape[:-2]), *a.shape[-2:-1], *columns]
        return self.let(f"{a}.matmul({b})", shape, a.elem)

    def reduce(self, form: str, x: Value, axes: Iterable[int]) -> Value:
        """A reduction that keeps its axes, with the size 1."""
        chosen = sorted({x.axis(axis) for axis in axes})
        shape = [1 if axis in chosen else size for axis, size in enumerate(x.shape)]
        elem = "i64" if form.startswith("arg") else x.elem
        if len(chosen) == 1:
            return self.let(f"{x}.{form}_keepdim({chosen[0]})", shape, elem)

        def element(outer: list[str], inner: list[str]) -> str:
            return x.at([dict(zip(chosen, inner)).get(axis, at) for axis, at in enumerate(outer)])

        extents = [x.shape[axis] for axis in chosen]
        return self.tensor(shape, elem, lambda i: self.over(form, extents, lambda r: element(i, r)))

    def finish(self, results: Sequence[Value]) -> tuple[Function, list[str]]:
        """The function of what the results need, and the variables that are its parameters."""
        needed = {result.name for result in results}
        for name, expression in reversed(self.definitions.items()):
            if name in needed:
                needed.update(VARIABLE.findall(expression))
        used = [value for name, value in self.values.items() if name in needed]
        parameters = [value for value in used if value.name not in self.definitions]

        def grouped(parts: Sequence[object]) -> str:
            return listed(parts) if len(parts) == 1 else f"({listed(parts)})"

        inputs = listed(f"{value}: &{value.type}" for value in parameters)
        lines = [f"({inputs}) -> {grouped([result.type for result in results])} {{"]
        lines += [f"    let {v}: {v.type} = {self.definitions[v.name]};" for v in used if v not in parameters]
        text = renumbered("\n".join([*lines, f"    {grouped(results)}", "}\n"]))
        name = "k" + hashlib.sha256(text.encode()).hexdigest()[:12]
        function = Function(name, f"fn {name}{text}", tuple(v.elem for v in parameters), len(results))
        return function, [value.name for value in parameters]


def renumbered(text: str) -> str:
    """Numbers the variables and indices as they appear, so that what was dropped leaves no trace."""
    numbers: dict[str, int] = {}
    return re.sub(
        r"\b([vj])\d+\b", lambda name: f"{name[1]}{numbers.setdefault(name[0], len(numbers))}", text
    )
