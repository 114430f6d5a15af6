"""Operators that hold graphs. Their loops are unrolled."""

from collections.abc import Sequence

from ..graph import Node, operator
from ..kernel import Kernel, Value


@operator("If")
def branch(k: Kernel, n: Node, condition: Value) -> list[Value]:
    """A condition on data is Morok's to test, unless it decides a shape."""
    if not condition.is_constant:
        pairs = list(zip(n.inline("then_branch"), n.inline("else_branch")))
        if all(a.shape == b.shape for a, b in pairs):
            return [
                k.each(f"if {k.reshape(condition, [])} {{ {a} }} else {{ {b} }}", a.elem) for a, b in pairs
            ]
    return n.inline("then_branch" if condition.integer() else "else_branch")


@operator("Loop")
def loop(k: Kernel, n: Node, trips: Value, goes_on: Value, *firsts: Value) -> list[Value]:
    """The count and the condition fix the length of what is gathered."""
    states, gathered = list(firsts), []
    for trip in range(trips.integer()):
        if not goes_on.integer():
            break
        goes_on, *results = n.inline("body", k.constant(trip), goes_on, *states)
        states = results[: len(states)]
        gathered.append(results[len(states) :])
    return [*states, *(k.stack(0, parts) for parts in zip(*gathered))]


def scan_once(k: Kernel, n: Node, inputs: Sequence[Value]) -> list[Value]:
    assert not any(name.endswith(("directions", "axes")) for name in n.attributes)
    count = len(inputs) - n["num_scan_inputs"]
    states, sequences, gathered = inputs[:count], inputs[count:], []
    for step in range(sequences[0].shape[0]):
        results = n.inline("body", *states, *(k.pick(sequence, 0, step) for sequence in sequences))
        states = results[:count]
        gathered.append(results[count:])
    return [*states, *(k.stack(0, parts) for parts in zip(*gathered))]


@operator("Scan")
def scan(k: Kernel, n: Node, *inputs: Value) -> list[Value]:
    if n.version > 8:
        return scan_once(k, n, inputs)
    # The first version has a batch axis, and an input for the lengths.
    rows = [scan_once(k, n, [k.pick(x, 0, row) for x in inputs[1:]]) for row in range(inputs[1].shape[0])]
    return [k.stack(0, parts) for parts in zip(*rows)]
