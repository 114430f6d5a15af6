"""Counts of n-grams, and decision trees."""

import itertools

import numpy as np

from ..graph import Node, operator
from ..kernel import Kernel, Value


@operator("TfIdfVectorizer")
def count_grams(k: Kernel, n: Node, x: Value) -> Value:
    assert n["mode"] == "TF"
    tokens, pool, starts = k.cast(x, "i64"), n["pool_int64s"], n["ngram_counts"]

    def counts(length: int, start: int, end: int) -> Value:
        grams = k.constant(np.array(pool[start:end], np.int64).reshape(-1, length))
        if not n["min_gram_length"] <= length <= n["max_gram_length"]:
            return k.full([*x.shape[:-1], grams.shape[0]], "f32", 0)

        def is_found(i: list[str], first: str, skip: str) -> str:
            def agrees(r: list[str]) -> str:
                at = f"{first} + {r[0]} * ({skip} + 1)"
                return f"{at} < {x.shape[-1]} && {tokens.at([*i[:-1], at])} == {grams.at([i[-1], *r])}"

            return f"{k.over('all', [length], agrees)} as f32"

        extents = [x.shape[-1], n["max_skip_count"] + 1 if length > 1 else 1]
        return k.tensor(
            [*x.shape[:-1], grams.shape[0]],
            "f32",
            lambda i: k.over("sum", extents, lambda r: is_found(i, *r)),
        )

    spans = enumerate(itertools.pairwise([*starts, len(pool)]), 1)
    found, places = (
        k.concat(-1, [counts(length, *span) for length, span in spans]),
        k.constant(n["ngram_indexes"]),
    )
    shape = [*x.shape[:-1], max(n["ngram_indexes"]) + 1]
    return k.scatter_add(shape, "f32", found.shape, lambda i: ([*i[:-1], places.at(i[-1:])], found.at(i)))


@operator("TreeEnsemble")
def trees(k: Kernel, n: Node, x: Value) -> Value:
    """Each row walks each tree in a `fold_while`."""
    assert (
        n["aggregate_function"] == 1
        and not n["post_transform"]
        and not n.get("nodes_missing_value_tracks_true")
    )
    names = "featureids splits modes truenodeids trueleafs falsenodeids falseleafs"
    features, splits, modes, *branches = (k.constant(n[f"nodes_{name}"]) for name in names.split())
    roots, targets, weights = (
        k.constant(n[name]) for name in ("tree_roots", "leaf_targetids", "leaf_weights")
    )
    # A NaN ends the members of each node that tests for membership.
    listed = n.get("membership_values", np.array([np.nan]))
    testers = np.append(np.flatnonzero(n["nodes_modes"] == 6), -1)
    members, owners = (
        k.constant(listed, x.elem),
        k.constant(testers[np.cumsum(np.isnan(listed)) - np.isnan(listed)]),
    )

    def term(i: list[str]) -> tuple[list[str], str]:
        is_member = k.over("any", members.shape, lambda r: f"{owners.at(r)} == node && {members.at(r)} == a")
        step = (
            f"let (a, b) = ({x.at([i[0], f'{features}[node]'])}, {splits}[node]);"
            f" if [a <= b, a < b, a >= b, a > b, a == b, a != b, {is_member}][{modes}[node]]"
            " {{ ({}[node], {}[node]) }} else {{ ({}[node], {}[node]) }}".format(*branches)
        )
        leaf = f"fold_while({modes.size}, ({roots.at(i[1:])}, 0), |(_, leaf)| leaf == 0, |(node, _), _| {{ {step} }}).0"
        return [i[0], targets.at([leaf])], weights.at([leaf])

    return k.scatter_add([x.shape[0], n["n_targets"]], x.elem, [x.shape[0], roots.size], term)
