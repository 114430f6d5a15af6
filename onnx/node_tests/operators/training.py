"""Losses, optimisers and dropout."""

from collections.abc import Callable

from ..elements import LeftOut, literal
from ..graph import Node, operator
from ..kernel import Kernel, Value
from .reductions import log_softmax

RANDOM = "the expected result is a draw of NumPy's random generator"


@operator("NegativeLogLikelihoodLoss")
def likelihood_loss(k: Kernel, n: Node, x: Value, labels: Value, weights: Value | None = None) -> Value:
    def unless_ignored(i: list[str], value: str) -> str:
        ignored = n.get("ignore_index")
        return value if ignored is None else f"if {labels.at(i)} == {ignored} {{ 0.0 }} else {{ {value} }}"

    shares = k.tensor(
        labels.shape, x.elem, lambda i: unless_ignored(i, weights.at([labels.at(i)]) if weights else "1.0")
    )
    chosen = k.tensor(labels.shape, x.elem, lambda i: unless_ignored(i, x.at([i[0], labels.at(i), *i[1:]])))
    losses = k.each(f"-{chosen} * {shares}")
    if n["reduction"] == "none":
        return losses
    return k.let(f"{losses}.sum()" + (f" / {shares}.sum()" if n["reduction"] == "mean" else ""), [], x.elem)


@operator("SoftmaxCrossEntropyLoss")
def cross_entropy(k: Kernel, n: Node, x: Value, labels: Value, weights: Value | None = None) -> list[Value]:
    logs = log_softmax(k, x, 1)
    return [likelihood_loss(k, n, logs, labels, weights), logs]


def adagrad(k: Kernel, n: Node, rate: Value, step: Value, x: Value, g: Value, squares: Value) -> list[Value]:
    squares = k.each(f"{squares} + {g} * {g}")
    decayed = f"{rate} / (1.0 + {step} * {n['decay_factor']})"
    return [k.each(f"{x} - {decayed} * {g} / ({squares}.sqrt() + {n['epsilon']})"), squares]


def adam(
    k: Kernel, n: Node, rate: Value, step: Value, x: Value, g: Value, mean: Value, squares: Value
) -> list[Value]:
    alpha, beta = literal(n["alpha"], x.elem), literal(n["beta"], x.elem)
    mean = k.each(f"{alpha} * {mean} + (1.0 - {alpha}) * {g}")
    squares = k.each(f"{beta} * {squares} + (1.0 - {beta}) * {g} * {g}")
    unbiased = f"(1.0 - {beta}.powf({step})).sqrt() / (1.0 - {alpha}.powf({step}))"
    correction = k.each(f"if {step} > 0.0 {{ {unbiased} }} else {{ 1.0 }}")
    moved = k.each(f"{x} - {rate} * {correction} * {mean} / ({squares}.sqrt() + {n['epsilon']})")
    return [k.each(f"{moved} * (1.0 - {n['norm_coefficient_post']})"), mean, squares]


def momentum(
    k: Kernel, n: Node, rate: Value, step: Value, x: Value, g: Value, velocity: Value
) -> list[Value]:
    velocity = k.each(f"{n['alpha']} * {velocity} + (if {step} > 0.0 {{ {n['beta']} }} else {{ 1.0 }}) * {g}")
    direction = f"({g} + {n['alpha']} * {velocity})" if n["mode"] == "nesterov" else velocity
    return [k.each(f"{x} - {rate} * {direction}"), velocity]


OPTIMISERS: dict[str, Callable[..., list[Value]]] = {"Adagrad": adagrad, "Adam": adam, "Momentum": momentum}


@operator(*OPTIMISERS)
def optimise(k: Kernel, n: Node, rate: Value, step: Value, *tensors: Value) -> list[Value]:
    """The inputs are every parameter, then every gradient, then every state of each kind. So are the results."""
    count, updated = len(tensors) - n.outputs, []
    for at in range(count):
        x, gradient, *states = tensors[at::count]
        regularised = k.each(f"{n['norm_coefficient']} * {x} + {gradient}")
        updated.append(OPTIMISERS[n.op](k, n, rate, k.cast(step, x.elem), x, regularised, *states))
    return [value for kind in zip(*updated) for value in kind]


@operator("Dropout")
def dropout(
    k: Kernel, n: Node, x: Value, ratio: Value | None = None, training: Value | None = None
) -> list[Value]:
    if training and training.read() and (not ratio or ratio.read()):
        raise LeftOut(RANDOM)
    return [x, k.full(x.shape, "bool", True)]


@operator("Bernoulli", "RandomUniformLike")
def random(k: Kernel, n: Node, x: Value) -> Value:
    raise LeftOut(RANDOM)
