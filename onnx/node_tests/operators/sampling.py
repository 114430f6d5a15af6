"""Operators that read an image between its elements."""

import math
from collections.abc import Callable, Sequence

from ..elements import literal
from ..graph import Node, operator
from ..kernel import Kernel, Value, put, ravel
from .movement import clamped, reflected
from .windows import Window, with_bias

# How far each filter reaches.
RADII = {"linear": 1, "cubic": 2}


def weight(mode: str, distance: str, a: float = -0.75) -> str:
    """A triangle, or Keys's cubic with the parameter `a`."""
    if mode == "linear":
        return f"(1.0 - ({distance}).abs()).max(0.0)"
    near, far = f"({a + 2} * d - {a + 3}) * d * d + 1.0", f"{a} * (((d - 5.0) * d + 8.0) * d - 4.0)"
    return f"({{ let d = ({distance}).abs(); if d <= 1.0 {{ {near} }} else if d < 2.0 {{ {far} }} else {{ 0.0 }} }})"


def interpolate(
    k: Kernel,
    mode: str,
    elem: str,
    point: Sequence[str],
    element: Callable[[list[str]], str],
    form: str = "sum",
) -> str:
    """The value at a point, from the elements round it."""

    def term(r: list[str]) -> str:
        places = [f"({at}.floor() as i64 + {tap} - {RADII[mode] - 1})" for at, tap in zip(point, r)]
        weights = (weight(mode, f"{place} as {elem} - {at}") for place, at in zip(places, point))
        return " * ".join([*weights, element(places)])

    return k.over(form, [2 * RADII[mode]] * len(point), term)


def source_point(n: Node, at: str, old: int, new: int, scale: str, region: Sequence[str]) -> str:
    """Where in the input an element of a resized axis lies, as an `f64`."""
    centred = f"({at} + 0.5) / {scale} - 0.5"
    match n.get("coordinate_transformation_mode", "asymmetric"):
        case "half_pixel":
            return centred
        case "half_pixel_symmetric":
            return f"({old}.0 - {new}.0 / {scale}) / 2.0 + {centred}"
        case "pytorch_half_pixel":
            return centred if new > 1 else "0.0"
        case "align_corners":
            return f"{at} * {old - 1}.0 / {max(new - 1, 1)}.0"
        case "asymmetric":
            return f"{at} / {scale}"
        case _:
            start, end = region
            share = f"{at} / {new - 1}.0" if new > 1 else "0.5"
            return f"({start} + {share} * ({end} - {start})) * {old - 1}.0"


def resize_axis(
    k: Kernel, n: Node, x: Value, axis: int, new: int, scale: str, region: Sequence[str]
) -> Value:
    old, mode = x.shape[axis], n["mode"]
    points = k.tensor([new], "f64", lambda i: source_point(n, f"({i[0]} as f64)", old, new, scale, region))

    def nearest(i: list[str], point: str) -> str:
        roundings = {
            "round_prefer_floor": f"({point} - 0.5).ceil()",
            "round_prefer_ceil": f"({point} + 0.5).floor()",
        }
        rounding = n.get("nearest_mode", "floor")
        return x.at(put(i, axis, clamped(f"{roundings.get(rounding, f'{point}.{rounding}()')} as i64", old)))

    def filtered(i: list[str], point: str) -> str:
        shrink = f"{scale}.min(1.0)" if n["antialias"] else "1.0f64"
        radius = f"(({RADII[mode]}.0 / {shrink}).ceil() as i64)"

        def total(factor: Callable[[str], str]) -> str:
            def term(r: list[str]) -> str:
                place = f"({point}.floor() as i64 + {r[0]} + 1 - {radius})"
                share = weight(mode, f"({place} as f64 - {point}) * {shrink}", n["cubic_coeff_a"])
                inside = f"({place} >= 0 && {place} < {old}) as f64 * " if n["exclude_outside"] else ""
                return f"{inside}{share} * {factor(place)}"

            return k.over("sum", [f"2 * {radius}"], term)

        values = total(lambda place: f"{x.at(put(i, axis, clamped(place, old)))} as f64")
        return f"({values} / {total(lambda _: '1.0')}) as {x.elem}"

    def element(i: list[str]) -> str:
        point = points.at([i[axis]])
        value = nearest(i, point) if mode == "nearest" else filtered(i, point)
        if not region:
            return value
        outside = literal(n["extrapolation_value"], x.elem)
        return f"if {point} < 0.0 || {point} > {old - 1}.0 {{ {outside} }} else {{ {value} }}"

    return k.tensor(put(x.shape, axis, new), x.elem, element)


@operator("Resize")
def resize(
    k: Kernel,
    n: Node,
    x: Value,
    roi: Value | None = None,
    scales: Value | None = None,
    sizes: Value | None = None,
) -> Value:
    axes = [x.axis(axis) for axis in n.get("axes", range(x.rank))]
    olds = [x.shape[axis] for axis in axes]
    if sizes:
        ratios = list(zip(sizes.ints(), olds))
        if choose := {"not_larger": min, "not_smaller": max}.get(n["keep_aspect_ratio_policy"]):
            ratios = [choose(ratios, key=lambda ratio: ratio[0] / ratio[1])] * len(axes)
        news = [int(old * above / below + 0.5) for old, (above, below) in zip(olds, ratios)]
        factors = [f"({above}f64 / {below}f64)" for above, below in ratios]
    else:
        assert scales
        news = [int(old * scale) for old, scale in zip(olds, scales.read())]
        factors = [f"({scales}[{at}] as f64)" for at in range(len(axes))]
    for at, axis in enumerate(axes):
        region = [f"({roi}[{end}] as f64)" for end in (at, at + len(axes))] if roi else []
        x = resize_axis(k, n, x, axis, news[at], factors[at], region)
    return x


@operator("Upsample")
def upsample(k: Kernel, n: Node, x: Value, scales: Value) -> Value:
    return resize(k, n, x, scales=scales)


@operator("GridSample")
def grid_sample(k: Kernel, n: Node, x: Value, grid: Value) -> Value:
    sizes = x.shape[2:]

    def coordinate(axis: int) -> Value:
        at, size = k.pick(grid, -1, len(sizes) - 1 - axis), sizes[axis]
        return k.each(
            f"({at} + 1.0) / 2.0 * {size - 1}.0"
            if n["align_corners"]
            else f"(({at} + 1.0) * {size}.0 - 1.0) / 2.0"
        )

    def inside(at: str, size: int) -> str:
        if n["padding_mode"] == "border":
            return clamped(at, size)
        if n["align_corners"]:
            return reflected(at, size)
        return f"({at}).rem_euclid({2 * size}).min((-1 - {at}).rem_euclid({2 * size}))"

    coordinates = [coordinate(axis) for axis in range(len(sizes))]

    def sample(i: list[str]) -> str:
        def element(places: list[str]) -> str:
            if n["padding_mode"] == "zeros":
                return x.get([*i[:2], *places])
            return x.at([*i[:2], *map(inside, places, sizes)])

        point = [it.at(put(i, 1)) for it in coordinates]
        if n["mode"] == "nearest":
            return element([f"({at}.round_ties_even() as i64)" for at in point])
        return interpolate(k, n["mode"], x.elem, point, element)

    return k.tensor([*x.shape[:2], *grid.shape[1:-1]], x.elem, sample)


@operator("AffineGrid")
def affine_grid(k: Kernel, n: Node, theta: Value, size: Value) -> Value:
    batch, _, *sizes = size.ints()

    def coordinate(at: str, size: int) -> str:
        if n["align_corners"]:
            return f"(2.0 * {at} as {theta.elem} / {max(size - 1, 1)}.0 - 1.0)"
        return f"((2.0 * {at} as {theta.elem} + 1.0) / {size}.0 - 1.0)"

    def element(i: list[str]) -> str:
        point = [*map(coordinate, i[-2:0:-1], sizes[::-1]), "1.0"]
        return " + ".join(f"{theta.at([i[0], i[-1], column])} * {at}" for column, at in enumerate(point))

    return k.tensor([batch, *sizes, len(sizes)], theta.elem, element)


@operator("RoiAlign")
def roi_align(k: Kernel, n: Node, x: Value, rois: Value, images: Value) -> Value:
    bins, sizes, elem = [n["output_height"], n["output_width"]], x.shape[2:], x.elem
    is_centred = n["coordinate_transformation_mode"] == "half_pixel"
    corners = k.each(f"{rois} * {literal(n['spatial_scale'], elem)} - {0.5 * is_centred}")
    starts, ends = ([k.pick(corners, 1, column) for column in columns] for columns in ((1, 0), (3, 2)))
    least = "" if is_centred else ".max(1.0)"
    steps = [k.each(f"({end} - {start}){least} / {count}.0") for start, end, count in zip(starts, ends, bins)]

    def pooled(i: list[str]) -> str:
        counts = [f"({n['sampling_ratio'] or f'{step.at(i[:1])}.ceil()'} as i64)" for step in steps]

        def sample(r: list[str]) -> str:
            shares = (f"({tap} as {elem} + 0.5) / {count} as {elem}" for tap, count in zip(r, counts))
            point = [
                f"({start.at(i[:1])} + ({at} as {elem} + {share}) * {step.at(i[:1])})"
                for start, at, share, step in zip(starts, i[2:], shares, steps)
            ]
            is_near = " && ".join(f"{at} >= -1.0 && {at} <= {size}.0" for at, size in zip(point, sizes))
            point = [f"{at}.clamp(0.0, {size - 1}.0)" for at, size in zip(point, sizes)]
            form = "max" if n["mode"] == "max" else "sum"
            value = interpolate(
                k, "linear", elem, point, lambda at: x.get([images.at(i[:1]), i[1], *at]), form
            )
            return f"if {is_near} {{ {value} }} else {{ 0.0 }}"

        return k.over("max" if n["mode"] == "max" else "mean", counts, sample)

    return k.tensor([rois.shape[0], x.shape[1], *bins], elem, pooled)


@operator("DeformConv")
def deformed_conv(
    k: Kernel,
    n: Node,
    x: Value,
    w: Value,
    offsets: Value,
    bias: Value | None = None,
    mask: Value | None = None,
) -> Value:
    window, axes = Window(n, x.shape[2:], w.shape[2:]), x.rank - 2

    def term(i: list[str], r: list[str]) -> str:
        channel = f"({i[1]} / {w.shape[0] // n['group']} * {w.shape[1]} + {r[0]})"
        group = f"{channel} / {x.shape[1] // n['offset_group']}"
        tap = f"({group} * {math.prod(window.taps)} + {ravel(r[1:], window.taps)})"
        point = [
            f"({place} as {x.elem} + {offsets.at(put(i, 1, f'{tap} * {axes} + {axis}'))})"
            for axis, place in enumerate(window.places(i[2:], r[1:]))
        ]
        value = interpolate(k, "linear", x.elem, point, lambda at: x.get([i[0], channel, *at]))
        return f"{value} * {w.at([i[1], *r])}" + (f" * {mask.at(put(i, 1, tap))}" if mask else "")

    shape = [x.shape[0], w.shape[0], *window.stops]
    return with_bias(
        k, k.tensor(shape, x.elem, lambda i: k.over("sum", w.shape[1:], lambda r: term(i, r))), bias
    )
