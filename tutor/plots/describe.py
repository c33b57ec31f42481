"""A figure in words, made from its data, for someone who cannot see it."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np

from tutor.plots.geometry import inside
from tutor.plots.scene import (
    Area,
    Array,
    Arrows,
    Axis,
    Bars,
    Field,
    Line,
    Node,
    Panel,
    Points,
    Scene,
    Style,
    Text,
    number,
)
from tutor.text import count, printable

_MOST_SERIES = 8
_MOST_ITEMS = 12
_PLACES = (
    ("lower left", "bottom", "lower right"),
    ("left", "middle", "right"),
    ("upper left", "top", "upper right"),
)


def describe(scene: Scene) -> str:
    """A paragraph for each panel."""
    panels = scene.panels
    lines = []
    if scene.title or len(panels) != 1:
        lines.append(f"Figure{_quoted(scene.title)} with {count(len(panels), 'plot')}.")
    with np.errstate(all="ignore"):
        for index, panel in enumerate(panels[:_MOST_ITEMS], 1):
            name = f"Plot {index}" if len(panels) > 1 else "Plot"
            lines.append(" ".join([f"{name}{_quoted(panel.title)}.", *_sentences(panel, scene)]))
    if len(panels) > _MOST_ITEMS:
        lines.append(f"And {len(panels) - _MOST_ITEMS} more.")
    lines += scene.captions
    if scene.notes:
        lines.append(f"Not described: {', '.join(scene.notes)}.")
    return "\n".join(" ".join(printable(line).split()) for line in lines)


def _quoted(text: str) -> str:
    return f' "{text}"' if text else ""


def _listed(items: Sequence[str], between: str = ", ") -> str:
    more = f" and {len(items) - _MOST_ITEMS:,} more" if len(items) > _MOST_ITEMS else ""
    return between.join(items[:_MOST_ITEMS]) + more


def _value(axis: Axis, at: float) -> str:
    if axis.kind == "names" and axis.ticks:
        return min(axis.ticks, key=lambda tick: abs(tick.at - at)).text
    value = axis.value(at)
    if axis.kind == "date":
        moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=round(min(max(value, -7e5), 2.9e6) * 86400))
        return f"{moment:%Y-%m-%d %H:%M}" if abs(axis.stops[-1] - axis.stops[0]) < 3 else f"{moment:%Y-%m-%d}"
    span = abs(axis.stops[-1] - axis.stops[0])
    if axis.kind == "log":
        return number(value)
    # Far from zero, three digits would not tell the axis's ends apart.
    return number(value * (abs(value) > span * 1e-6), 3 + int(np.log10(max(abs(value) / span, 1))))


def _axis(side: str, axis: Axis) -> str:
    if axis.kind == "names":
        names = [tick.text for tick in axis.ticks]
        extent = _listed(names if side == "Across" else names[::-1])
    else:
        extent = f"{_value(axis, 0)} to {_value(axis, 1)}" + (", log scale" if axis.kind == "log" else "")
    return f"{side}: {axis.label}, {extent}." if axis.label else f"{side}: {extent}."


def _sentences(panel: Panel, scene: Scene) -> Iterator[str]:
    if panel.tree is not None:
        yield _tree(panel.tree)
        return
    if panel.space:
        yield "It is in three dimensions."
    axes = [("Across", panel.x), ("Up", panel.y), ("Right axis", panel.right), *zip("XYZ", panel.space, strict=False)]
    yield from (_axis(side, axis) for side, axis in axes if axis and (axis.ticks or axis.label))
    names = {style: entry.label for entry in (*scene.legend, *panel.legend) for style in entry.styles}
    series = list(dict.fromkeys(_series(panel, names)))
    yield from series[:_MOST_SERIES]
    if len(series) > _MOST_SERIES:
        yield f"And {len(series) - _MOST_SERIES} more series."
    texts = [mark for mark in panel.marks if isinstance(mark, Text) and not mark.optional]
    if texts and panel.y.kind == "names" and any(isinstance(mark, Field) for mark in panel.marks):
        rows: dict[str, list[str]] = {}
        for text in sorted(texts, key=lambda text: (-round(text.y, 6), text.x)):
            rows.setdefault(_value(panel.y, text.y), []).append(text.text)
        yield _listed([f"Row {name}: {_listed(cells)}" for name, cells in rows.items()], ". ") + "."
    elif texts and not panel.space:
        yield f"Labels: {_listed([text.text for text in texts])}."


def _series(panel: Panel, names: dict[Style, str]) -> Iterator[str]:
    lines = [mark for mark in panel.marks if isinstance(mark, Line)]
    if branches := [line for line in lines if line.role == "branch"]:
        yield f"A dendrogram with {sum(len(line.xy) for line in branches) // 5} merges."
    if contours := [line.label for line in lines if line.role == "contour"]:
        yield f"Contour lines at {_listed(contours)}."
    for mark in panel.marks:
        if isinstance(mark, Field):
            yield from _field(mark, panel, names)
        elif not isinstance(mark, Text):
            name = _quoted(names.get(mark.style) or mark.label)
            y = panel.right if getattr(mark, "twin", False) and panel.right else panel.y
            on_line = isinstance(mark, Points) and any(np.array_equal(mark.xy, line.xy) for line in lines)
            if isinstance(mark, Points) and len(mark.xy) and not on_line and mark.style.marker not in ("_", "|"):
                yield f"{count(mark.total, 'point')}{name}{_cloud(mark, panel.x, y) if panel.framed else ''}."
            elif isinstance(mark, Line) and mark.role in ("data", "guide"):
                yield from _line(mark, name, panel.x, y) if panel.framed else [f"A line{name}."]
            elif isinstance(mark, Bars) and len(mark.boxes):
                yield _bars(mark, name, *((y, panel.x) if mark.horizontal else (panel.x, y)))
            elif isinstance(mark, Area):
                yield f"Slice{name}: {mark.share:.0%}." if mark.share else f"A shaded area{name}."
            elif isinstance(mark, Arrows):
                yield f"{count(len(mark.heads), 'arrow')}{name}."


def _pair(xy: Array, x: Axis, y: Axis) -> str:
    return f"({_value(x, xy[0])}, {_value(y, xy[1])})"


def _rising(axis: Axis) -> int:
    return 1 if axis.stops[-1] > axis.stops[0] else -1


def _cloud(points: Points, x: Axis, y: Axis) -> str:
    xy = points.xy.astype(float)
    if len(xy) <= 4:
        return " at " + ", ".join(_pair(one, x, y) for one in xy)
    low, high = xy.min(axis=0), xy.max(axis=0)
    text = (
        f", from {_value(x, low[0])} to {_value(x, high[0])} across and {_value(y, low[1])} to {_value(y, high[1])} up"
    )
    spread = np.cov(xy.T, fweights=points.counts)
    correlation = spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1]) * _rising(x) * _rising(y)
    if abs(correlation) > 0.4:
        text += f", {'rising' if correlation > 0 else 'falling'} {'closely' if abs(correlation) > 0.85 else 'loosely'}"
    return text + (f", colored by {points.scale.label or 'value'}" if points.scale else "")


def _line(line: Line, name: str, x: Axis, y: Axis) -> Iterator[str]:
    known = ~np.isnan(line.xy[:, 0])
    pieces = int((np.diff(known.astype(int), prepend=0) == 1).sum())
    xy = line.xy[known]
    if len(xy) < 2:
        return
    kind = "line" if line.style.dash == "solid" else f"{line.style.dash} line".replace("dashdot", "dashed")
    width, height = np.ptp(xy, axis=0)
    if pieces > 2 and len(xy) == 2 * pieces:
        yield f"{count(pieces, 'stroke')}{name}."
    elif width < 1e-9 or height < 1e-9:
        level = f"vertical {kind}{name} at {_value(x, xy[0, 0])}"
        yield f"A {level if width < 1e-9 else f'level {kind}{name} at {_value(y, xy[0, 1])}'}."
    else:
        leaves = "" if inside(xy).all() else " It runs off the plot."
        xy = xy[inside(xy)] if inside(xy).sum() > 1 else _crossing(xy)
        yield (
            f"A {kind}{name} {_course(xy, x, y)}.{leaves}" if len(xy) > 1 else f"A {kind}{name} lies outside the plot."
        )


def _crossing(xy: Array) -> Array:
    """Places in view along a line whose vertices are not."""
    steps = np.linspace(0, len(xy) - 1, 2000)
    dense = np.column_stack([np.interp(steps, np.arange(len(xy)), part) for part in xy.T])
    return dense[inside(dense)]


def _course(xy: Array, x: Axis, y: Axis) -> str:
    ends = f"from {_pair(xy[0], x, y)} to {_pair(xy[-1], x, y)}"
    steps = np.diff(xy[:, 0])
    if steps.min() < -1e-9 and steps.max() > 1e-9:
        return f"winds {ends}"
    heights = xy[:, 1] * _rising(y)
    slack = 0.08 * np.ptp(heights)
    turns = [
        f"a {word} at {_pair(xy[index], x, y)}"
        for word, index, beyond in (
            ("peak", heights.argmax(), heights.max() - max(heights[0], heights[-1])),
            ("low", heights.argmin(), min(heights[0], heights[-1]) - heights.min()),
        )
        if beyond > slack
    ]
    if turns:
        return f"runs {ends}, with {' and '.join(turns)}"
    change = heights[-1] - heights[0]
    late = abs(heights[-1] - heights[np.abs(xy[:, 0] - (xy[0, 0] + xy[-1, 0]) / 2).argmin()])
    leveling = ", leveling off" if len(xy) > 4 and late < 0.1 * abs(change) else ""
    unevenly = " unevenly" if np.abs(np.diff(heights)).sum() > 1.5 * abs(change) else ""
    return f"{'rises' if change > 0 else 'falls'}{unevenly} {ends}{leveling}"


def _bars(bars: Bars, name: str, across: Axis, along: Axis) -> str:
    middles, bases, tips = bars.boxes[:, :2].mean(axis=1), bars.boxes[:, 2], bars.boxes[:, 3]
    # A stacked bar starts where another ends; one whose base is out of view starts at zero.
    sizes = [
        along.value(tip) - (along.value(base) if 0 < base < 1 else 0) for base, tip in zip(bases, tips, strict=True)
    ]
    values = [
        f"{_value(across, middle)}: {number(round(size, 9))}" for middle, size in zip(middles, sizes, strict=True)
    ]
    if len(values) <= (_MOST_ITEMS if across.kind == "names" else 5):
        return f"Bars{name}: {'; '.join(values)}."
    extent = f"from {_value(across, bars.boxes[:, :2].min())} to {_value(across, bars.boxes[:, :2].max())}"
    return f"{count(len(values), 'bar')}{name} {extent}; the longest is at {values[int(np.abs(sizes).argmax())]}."


def _field(field: Field, panel: Panel, names: dict[Style, str]) -> Iterator[str]:
    grid = (np.arange(60) + 0.5) / 60
    cells = field.at(grid[None], grid[:, None])
    if field.regions:
        for style in dict.fromkeys(region.style for region in field.regions):
            rows, columns = np.nonzero(np.array([*(one.style == style for one in field.regions), False])[cells])
            if len(rows):
                place = _PLACES[int(rows.mean()) // 20][int(columns.mean()) // 20]
                name = names.get(style, "").removeprefix("region ")
                yield f"The region{_quoted(name)} covers {len(rows) / cells.size:.0%}, centered at the {place}."
    elif field.kind == "surface":
        yield "A surface."
    elif field.scale is None or not field.scale.ticks or (cells < 0).all():
        yield "An image."
    else:
        levels = np.where(cells < 0, np.nan, field.levels[cells])
        rows, columns = np.nonzero(levels == np.nanmax(levels))
        place = _PLACES[rows[len(rows) // 2] // 20][columns[len(rows) // 2] // 20]
        low, high = field.scale.ticks[0].text, field.scale.ticks[-1].text
        yield f"Shading shows {field.scale.label or 'values'} on a scale from {low} to {high}, highest at the {place}."


def _tree(root: Node) -> str:
    def leaves(node: Node, depth: int) -> list[int]:
        return [one for child in node.children for one in leaves(child, depth + 1)] or [depth]

    def rule(node: Node, depth: int) -> str:
        lines = [line for line in node.lines if line]
        if len(node.children) != 2:
            return next((line for line in reversed(lines) if line.startswith(("class", "value"))), " ".join(lines))
        if depth == 3:
            return "more questions"
        yes, no = (rule(child, depth + 1) for child in node.children)
        return f"if {lines[0]}, then {yes}; otherwise, {no}" if not depth else f"(if {lines[0]}, {yes}; else {no})"

    depths = leaves(root, 0)
    return f"A decision tree of depth {max(depths)} with {len(depths)} {'leaf' if len(depths) == 1 else 'leaves'}: {rule(root, 0)}."
