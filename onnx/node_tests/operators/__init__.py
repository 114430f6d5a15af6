"""The translation of each operator, written from its specification.

An operator takes the kernel `k`, the node `n` and the node's inputs. It may `read` an input only to fix a shape or
an axis: all arithmetic on data is Morok's.
"""

from . import (
    attention,
    classical,
    control,
    elementwise,
    indexing,
    movement,
    normalisation,
    products,
    quantisation,
    recurrent,
    reductions,
    sampling,
    signal,
    training,
    windows,
)

__all__ = [
    "attention",
    "classical",
    "control",
    "elementwise",
    "indexing",
    "movement",
    "normalisation",
    "products",
    "quantisation",
    "recurrent",
    "reductions",
    "sampling",
    "signal",
    "training",
    "windows",
]
