"""Recurrent layers with their default activations, unrolled in time."""

from dataclasses import dataclass

from ..graph import Node, operator
from ..kernel import Kernel, Value


@dataclass
class Cell:
    """The weights of one direction. Each step maps an input and the states to new states."""

    k: Kernel
    w: Value
    r: Value
    bias: Value
    peepholes: Value

    def part(self, x: Value, number: int) -> Value:
        hidden = self.r.shape[1]
        return self.k.narrow(x, 0, number * hidden, hidden)

    def gate(self, number: int, x: Value, h: Value) -> Value:
        """Before its activation."""
        k, gates = self.k, self.r.shape[0] // self.r.shape[1]
        products = [k.matmul(a, k.transpose(self.part(b, number))) for a, b in ((x, self.w), (h, self.r))]
        return k.each(
            " + ".join(
                map(str, [*products, self.part(self.bias, number), self.part(self.bias, gates + number)])
            )
        )

    def rnn(self, x: Value, h: Value) -> list[Value]:
        return [self.k.each(f"{self.gate(0, x, h)}.tanh()")]

    def gru(self, x: Value, h: Value) -> list[Value]:
        update, reset = (self.k.each(f"{self.gate(number, x, h)}.sigmoid()") for number in (0, 1))
        candidate = self.gate(2, x, self.k.each(f"{reset} * {h}"))
        return [self.k.each(f"(1.0 - {update}) * {candidate}.tanh() + {update} * {h}")]

    def lstm(self, x: Value, h: Value, c: Value) -> list[Value]:
        def share(number: int, cell: Value) -> str:
            return f"({self.gate(number, x, h)} + {self.part(self.peepholes, number)} * {cell}).sigmoid()"

        new = self.k.each(f"{share(2, c)} * {c} + {share(0, c)} * {self.gate(3, x, h)}.tanh()")
        return [self.k.each(f"{share(1, new)} * {new}.tanh()"), new]


@operator("RNN", "GRU", "LSTM")
def recurrent(k: Kernel, n: Node, x: Value, w: Value, r: Value, *optional: Value | None) -> list[Value]:
    assert not any(map(n.get, ("activation_alpha", "clip", "input_forget", "linear_before_reset")))
    bias, lengths, first_h, first_c, peepholes = (*optional, *[None] * 5)[:5]

    def time_first(value: Value) -> Value:
        return k.permute(value, [1, 0, 2]) if n["layout"] else value

    x = time_first(x)
    (steps, batch, _), (directions, width, hidden) = x.shape, r.shape
    bias = bias or k.full([directions, 2 * width], x.elem, 0)
    peepholes = peepholes or k.full([directions, 3 * hidden], x.elem, 0)
    firsts = [first_h, first_c][: 2 if n.op == "LSTM" else 1]
    starts = [
        time_first(first) if first else k.full([directions, batch, hidden], x.elem, 0) for first in firsts
    ]
    sequences, lasts = [], []
    for direction in range(directions):
        cell = Cell(k, *(k.pick(weights, 0, direction) for weights in (w, r, bias, peepholes)))
        states, outputs = [k.pick(start, 0, direction) for start in starts], {}
        for time in range(steps)[:: -1 if direction or n["direction"] == "reverse" else 1]:
            news = getattr(cell, n.op.lower())(k.pick(x, 0, time), *states)
            outputs[time] = news[0]
            if lengths:
                is_live = k.each(f"{time} < {k.along(lengths, 0, 2)}", "bool")
                outputs[time] = k.each(f"select({is_live}, {news[0]}, 0.0)", x.elem)
                news = [k.each(f"select({is_live}, {new}, {old})", x.elem) for new, old in zip(news, states)]
            states = news
        sequences.append(k.stack(0, [outputs[time] for time in range(steps)]))
        lasts.append(states)
    y = k.stack(1, sequences)
    return [
        k.permute(y, [2, 0, 1, 3]) if n["layout"] else y,
        *(time_first(k.stack(0, it)) for it in zip(*lasts)),
    ]
