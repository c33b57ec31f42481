"""Lines and arrows as traces: clipped, dashed, and binned where there are too many for plotext to take quickly."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby

import numpy as np

from tutor.plots.draw import palette
from tutor.plots.draw.pens import Pens
from tutor.plots.draw.plotter import BRAILLE, Trace
from tutor.plots.draw.rulers import Ruler
from tutor.plots.geometry import inside, joined, runs
from tutor.plots.scene import Array, Arrows, Line, Panel

_DOTS = np.array([2, 4])  # braille dots to a cell
_BITS = np.array([[64, 128], [4, 32], [2, 16], [1, 8]])  # of each dot, from the lower left
_PATTERNS = {"solid": "#", "dashed": "#####...", "dotted": "#..", "dashdot": "######..#.."}
_ASCII_PATTERNS = {"solid": "#", "dashed": "######......", "dotted": "#..", "dashdot": "########.....#....."}
_MOST_SEGMENTS = 600
_JOINTS = np.array(list(" ───│┘└┴│┐┌┬│┤├┼"))  # by arms: left 1, right 2, up 4, down 8
_HEADS = ("→↗↑↖←↙↓↘", ">/^\\</v\\")


def line_traces(panel: Panel, x: Ruler, y: Ruler, pens: Pens) -> Iterator[Trace]:
    lines = [mark for mark in panel.marks if isinstance(mark, Line)]
    branches = [line for line in lines if line.role == "branch"]
    yield from _branches(branches, x, y, pens)
    others = sorted((line for line in lines if line.role != "branch"), key=lambda line: not line.faint)
    for (style, faint), group in groupby(others, lambda line: (line.style, line.faint)):
        color = pens.ink(style)
        if faint:
            color = palette.tint(palette.paint(style.color, pens.look.dark), pens.look.dark, 0.62)
        yield from _stroke(joined(line.xy for line in group), style.dash, color, x, y, pens)
    for mark in panel.marks:
        if isinstance(mark, Arrows):
            shafts = np.stack([mark.tails, mark.heads, mark.heads * np.nan], axis=1)
            long = np.hypot(*((mark.heads - mark.tails) * (x.scale, 2 * y.scale)).T) > 2.5
            yield from _stroke(shafts[long].reshape(-1, 2), "solid", pens.ink(mark.style), x, y, pens)


def _stroke(xy: Array, dash: str, color: int, x: Ruler, y: Ruler, pens: Pens) -> Iterator[Trace]:
    starts, stops = (_in_cells(ends, x, y) for ends in _clipped(xy))
    if not len(starts):
        return
    if dash == "solid" and len(starts) <= _MOST_SEGMENTS:
        # A segment that begins where the last one ended needs only its own end.
        fresh = np.append(True, np.abs(starts[1:] - stops[:-1]).max(axis=1) > 1e-6)
        keep = np.column_stack([fresh, np.ones(len(fresh), bool)]).ravel()
        places = np.stack([starts, stops], axis=1).reshape(-1, 2)
        yield Trace(places[keep], BRAILLE, color, np.tile([False, True], len(starts))[keep], dash)
        return
    dots = _dotted(starts * _DOTS, stops * _DOTS, (_ASCII_PATTERNS if pens.look.ascii else _PATTERNS)[dash])
    grid = np.zeros((y.size * 4, x.size * 2), bool)
    grid[dots[:, 1].clip(0, y.size * 4 - 1), dots[:, 0].clip(0, x.size * 2 - 1)] = True
    if grid.sum() <= 2 * _MOST_SEGMENTS:
        yield Trace((np.argwhere(grid)[:, ::-1] + 0.5) / _DOTS, BRAILLE, color, dash=dash)
        return
    bits = (grid.reshape(y.size, 4, x.size, 2) * _BITS[:, None]).sum(axis=(1, 3))
    for pattern in np.unique(bits[bits > 0]).tolist():
        yield Trace(np.argwhere(bits == pattern)[:, ::-1] + 0.5, chr(0x2800 + pattern), color, dash=dash)


def _in_cells(xy: Array, x: Ruler, y: Ruler) -> Array:
    return np.column_stack([x.at(xy[:, 0]), y.at(xy[:, 1])]) + 1e-6


def _clipped(xy: Array) -> tuple[Array, Array]:
    """The part of each segment that lies in the panel (Liang and Barsky's method)."""
    whole = ~np.isnan(xy[:-1, 0] + xy[1:, 0])
    starts, stops = xy[:-1][whole], xy[1:][whole]
    if inside(starts).all() and inside(stops).all():
        return starts, stops
    # Measuring from the end nearer the panel keeps precision where the other end has diverged.
    flip = (np.abs(starts).max(axis=1) > np.abs(stops).max(axis=1))[:, None]
    near, step = np.where(flip, stops, starts), np.where(flip, starts - stops, stops - starts)
    crossings = np.stack([(edge - near) / step for edge in (-1e-7, 1 + 1e-7)])
    enter = np.maximum(crossings.min(axis=0).max(axis=1), 0)[:, None]
    leave = np.minimum(crossings.max(axis=0).min(axis=1), 1)[:, None]
    seen = (enter <= leave).ravel()
    first, last = near + enter * step, near + leave * step
    return np.where(flip, last, first)[seen].clip(0, 1), np.where(flip, first, last)[seen].clip(0, 1)


def _dotted(starts: Array, stops: Array, pattern: str) -> Array:
    """The dots along segments, keeping those where the pattern has a `#`."""
    lengths = np.abs(stops - starts).max(axis=1)
    fresh = np.append(True, np.abs(starts[1:] - stops[:-1]).max(axis=1) > 1e-6)
    before = np.cumsum(lengths) - lengths
    before -= np.maximum.accumulate(np.where(fresh, before, 0))  # the pattern starts over after a gap
    first = np.ceil(before)
    segment, step = runs((np.floor(before + lengths) - first + 1).astype(int))
    distance = first[segment] + step
    along = (distance - before[segment]) / np.maximum(lengths[segment], 1e-9)
    drawn = (np.array(list(pattern)) == "#")[distance.astype(int) % len(pattern)]
    dots: Array = (starts[segment] + along[:, None] * (stops - starts)[segment])[drawn].astype(int)
    return dots


def _branches(lines: list[Line], x: Ruler, y: Ruler, pens: Pens) -> Iterator[Trace]:
    """A dendrogram's brackets, in box-drawing characters that join up."""
    if not lines:
        return
    arms, colors = np.zeros((2, y.size, x.size), int)
    for line in reversed(lines):  # the trunk comes last, and should not take a cluster's color away
        for ends in np.stack(_clipped(line.xy), axis=1):
            (left, right), (low, high) = np.sort(x.cells(ends[:, 0])), np.sort(y.cells(ends[:, 1]))
            arms[low, left:right] |= 2
            arms[low, left + 1 : right + 1] |= 1
            arms[low:high, left] |= 4
            arms[low + 1 : high + 1, left] |= 8
            colors[low : high + 1, left : right + 1] = pens.ink(line.style)
    for joint, color in sorted(set(zip(arms[arms > 0].tolist(), colors[arms > 0].tolist(), strict=True))):
        places = np.argwhere((arms == joint) & (colors == color))[:, ::-1] + 0.5
        yield Trace(places, str(_JOINTS[joint]), color, dash="solid")


def head_traces(panel: Panel, x: Ruler, y: Ruler, pens: Pens) -> Iterator[Trace]:
    for mark in panel.marks:
        if isinstance(mark, Arrows):
            step = (mark.heads - mark.tails) * (x.scale, 2 * y.scale)
            seen = inside(mark.heads) & (np.hypot(*step.T) > 0)
            turns = (np.arctan2(step[seen, 1], step[seen, 0]) / (np.pi / 4)).round().astype(int) % 8
            for turn in np.unique(turns).tolist():
                heads = _in_cells(mark.heads[seen][turns == turn], x, y)
                yield Trace(heads, _HEADS[pens.look.ascii][turn], pens.ink(mark.style) | palette.BOLD)


@cache
def ascii_stroke(char: str, dash: str, heavy: bool) -> str:
    """The ASCII character that runs the way a braille or box character does. On a texture, a heavy one shows better."""
    if not "⠀" <= char <= "⣿":
        return {"─": "-", "│": "|"}.get(char, char if char.isascii() else "+")
    rows, columns = np.nonzero(_BITS & (ord(char) - 0x2800))
    if heavy:
        return "#" if dash == "solid" else "*"
    if len(rows) > 5:
        return "#"
    if dash == "dotted":
        return ":" if np.ptp(rows) > 1 else "." if rows.mean() < 2 else "'"
    if np.ptp(rows) < 2:
        return "_.-'"[min(int(rows.mean() + 0.5), 3) if rows.mean() > 0.4 else 0] if dash == "solid" else "-"
    lean = np.cov(rows, columns)[0, 1]
    return "|" if abs(lean) < 0.1 else "/" if lean > 0 else "\\"
