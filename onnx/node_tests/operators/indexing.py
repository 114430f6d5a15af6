"""Operators that choose elements by subscripts which are data."""

from ..elements import LeftOut, is_float, literal
from ..graph import Node, operator
from ..kernel import Kernel, Value, put, ravel


def from_either_end(k: Kernel, indices: Value, size: int) -> Value:
    at = k.cast(indices, "i64")
    return k.each(f"select({at} < 0, {at} + {size}, {at})")


def gather_along(k: Kernel, x: Value, axis: int, indices: Value) -> Value:
    at, end = from_either_end(k, indices, x.shape[axis]), axis + indices.rank
    shape = put(x.shape, axis, *at.shape)
    return k.tensor(shape, x.elem, lambda i: x.at([*i[:axis], at.at(i[axis:end]), *i[end:]]))


def tuples(k: Kernel, indices: Value, sizes: tuple[int, ...]) -> list[Value]:
    """The subscripts that lie along the last axis."""
    return [from_either_end(k, k.pick(indices, -1, axis), sizes[axis]) for axis in range(indices.shape[-1])]


@operator("Gather")
def gather(k: Kernel, n: Node, x: Value, indices: Value) -> Value:
    return gather_along(k, x, x.axis(n["axis"]), indices)


@operator("ArrayFeatureExtractor")
def extract_features(k: Kernel, n: Node, x: Value, indices: Value) -> Value:
    return gather_along(k, x, x.rank - 1, k.reshape(indices, [indices.size]))


@operator("GatherElements")
def gather_elements(k: Kernel, n: Node, x: Value, indices: Value) -> Value:
    axis = x.axis(n["axis"])
    at = from_either_end(k, indices, x.shape[axis])
    return k.tensor(at.shape, x.elem, lambda i: x.at(put(i, axis, at.at(i))))


@operator("GatherND")
def gather_nd(k: Kernel, n: Node, x: Value, indices: Value) -> Value:
    batch, outer = n["batch_dims"], indices.rank - 1
    parts = tuples(k, indices, x.shape[batch:])
    shape = indices.shape[:-1] + x.shape[batch + len(parts) :]
    return k.tensor(
        shape, x.elem, lambda i: x.at([*i[:batch], *(at.at(i[:outer]) for at in parts), *i[outer:]])
    )


def scatter(k: Kernel, reduction: str, x: Value, positions: Value, updates: Value) -> Value:
    """Combines each update with the element of `x` at a row-major position."""
    flat, positions, updates = (k.reshape(value, [value.size]) for value in (x, positions, updates))

    def totals(elem: str, terms: Value) -> Value:
        return k.scatter_add(
            [x.size], elem, [terms.size], lambda u: ([positions.at(u)], f"{terms.at(u)} as {elem}")
        )

    def combined(i: list[str]) -> str:
        wins = "imum" if is_float(x.elem) else ""
        new = {"none": "new", "mul": "old * new", "max": f"old.max{wins}(new)", "min": f"old.min{wins}(new)"}
        step = f"let new = {updates}[u]; if {positions}[u] == {i[0]} {{ {new[reduction]} }} else {{ old }}"
        return f"fold({updates.size}, {flat.at(i)}, |old, u| {{ {step} }})"

    if reduction == "add":
        y = k.each(f"{flat} + {totals(x.elem, updates)}")
    elif reduction == "mean":
        wide = "f64" if is_float(x.elem) else "i64"
        total = k.each(f"{totals(wide, updates)} + {flat} as {wide}")
        count = k.each(f"{totals(wide, k.full(updates.shape, wide, 1))} + 1{wide}")
        y = k.cast(k.each(f"{total} / {count}" if is_float(wide) else f"{total}.div_euclid({count})"), x.elem)
    else:
        y = k.tensor([x.size], x.elem, combined)
    return k.reshape(y, x.shape)


@operator("Scatter", "ScatterElements")
def scatter_elements(k: Kernel, n: Node, x: Value, indices: Value, updates: Value) -> Value:
    axis = x.axis(n["axis"])
    at = from_either_end(k, indices, x.shape[axis])
    positions = k.tensor(at.shape, "i64", lambda i: ravel(put(i, axis, at.at(i)), x.shape))
    return scatter(k, n.get("reduction", "none"), x, positions, updates)


@operator("ScatterND")
def scatter_nd(k: Kernel, n: Node, x: Value, indices: Value, updates: Value) -> Value:
    parts, outer = tuples(k, indices, x.shape), indices.rank - 1

    def position(i: list[str]) -> str:
        return ravel([*(at.at(i[:outer]) for at in parts), *i[outer:]], x.shape)

    return scatter(k, n.get("reduction", "none"), x, k.tensor(updates.shape, "i64", position), updates)


@operator("TensorScatter")
def tensor_scatter(k: Kernel, n: Node, cache: Value, update: Value, starts: Value | None = None) -> Value:
    axis = cache.axis(n["axis"])

    def element(i: list[str]) -> str:
        at = f"{i[axis]} - {starts.at(i[:1])}" if starts else i[axis]
        at = f"({at}).rem_euclid({cache.shape[axis]})" if n["mode"] == "circular" else at
        return update.get(put(i, axis, at), cache.at(i))

    return k.tensor(cache.shape, cache.elem, element)


@operator("OneHot")
def one_hot(k: Kernel, n: Node, indices: Value, depth: Value, values: Value) -> Value:
    axis, at = n["axis"] % (indices.rank + 1), from_either_end(k, indices, depth.integer())
    shape = [*at.shape[:axis], depth.integer(), *at.shape[axis:]]
    return k.tensor(shape, values.elem, lambda i: f"{values}[({at.at(put(i, axis))} == {i[axis]}) as i64]")


@operator("Trilu")
def triangle(k: Kernel, n: Node, x: Value, diagonal: Value | None = None) -> Value:
    kept, zero = f"{'>=' if n['upper'] else '<='} {diagonal or 0}", literal(0, x.elem)
    return k.tensor(
        x.shape, x.elem, lambda i: f"if {i[-1]} - {i[-2]} {kept} {{ {x.at(i)} }} else {{ {zero} }}"
    )


@operator("ReverseSequence")
def reverse_sequence(k: Kernel, n: Node, x: Value, lengths: Value) -> Value:
    def element(i: list[str]) -> str:
        time, length = i[n["time_axis"]], lengths.at([i[n["batch_axis"]]])
        return x.at(
            put(i, n["time_axis"], f"if {time} < {length} {{ {length} - 1 - {time} }} else {{ {time} }}")
        )

    return k.tensor(x.shape, x.elem, element)


@operator("TopK")
def top(k: Kernel, n: Node, x: Value, count: Value) -> list[Value]:
    """The rank of an element is the number of those that come before it."""
    axis, better = x.axis(n["axis"]), ">" if n["largest"] else "<"
    extent, shape = [x.shape[axis]], put(x.shape, axis, count.integer())

    def is_before(i: list[str], other: str) -> str:
        a, b = x.at(put(i, axis, other)), x.at(i)
        return f"({a} {better} {b} || {a} == {b} && {other} < {i[axis]}) as i64"

    ranks = k.tensor(x.shape, "i64", lambda i: k.over("sum", extent, lambda r: is_before(i, r[0])))

    def place(i: list[str]) -> str:
        return k.over("argmin", extent, lambda r: f"({ranks.at(put(i, axis, r[0]))} - {i[axis]}).abs()")

    places = k.tensor(shape, "i64", place)
    return [k.tensor(shape, x.elem, lambda i: x.at(put(i, axis, places.at(i)))), places]


@operator("Compress", "ImageDecoder", "NonMaxSuppression", "NonZero", "Unique")
def shaped_by_data(k: Kernel, n: Node, *inputs: Value | None) -> Value:
    raise LeftOut("the shape of a result depends on the data")
