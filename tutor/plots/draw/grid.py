"""Panels side by side. Those that would be crushed move down to rows of their own, and the caller scrolls."""

import math
from dataclasses import replace

from rich.cells import cell_len

from tutor.plots.draw.canvas import Canvas, Row, flow, length, stacked, wrapped
from tutor.plots.draw.key import entry_items, key_items
from tutor.plots.draw.labels import grid_of
from tutor.plots.draw.layout import gutter, lay_out
from tutor.plots.draw.palette import BOLD, NONE
from tutor.plots.draw.panel import draw_panel
from tutor.plots.draw.pens import Pens
from tutor.plots.draw.tree import draw_tree
from tutor.plots.scene import Field, Panel, Scene, Text

_GAP = 1
_LEAST_HEIGHT = 9
_TALL = 26  # rows from which stacking is better than breaking a title in two


def draw_grid(scene: Scene, width: int, height: int, pens: Pens) -> list[Canvas]:
    panels = scene.panels
    keys = [key_items(panel, pens, width) for panel in panels]
    shared = entry_items(scene.legend, pens)
    keys = [[item for item in key if item not in shared] for key in keys]
    if len(panels) == 1:
        shared, keys = [], [shared + keys[0]]
    else:
        common = _common(keys)
        shared, keys = shared + common, [[item for item in key if item not in common] for key in keys]
    title = wrapped(scene.title, width, NONE | BOLD)
    heading = flow(title + shared, width) if height < _TALL and len(title) == 1 else title + flow(shared, width)
    parts = [Canvas.of(heading, width, centered=True)]
    pairs = iter(zip(panels, keys, strict=True))
    rows = [part for row in scene.rows for part in _wrapped([next(pairs) for _ in row], width, height)]
    spare = height - len(heading)
    for index, row in enumerate(rows):
        each = spare // len(rows) + (index < spare % len(rows))
        if each < _LEAST_HEIGHT:  # it scrolls anyway, so each row gets a comfortable height
            each = min(spare, 11) if any(panel.framed for panel, _ in row) else each
        across = max(len(other) for other in rows) if len(row) > 1 or len(scene.rows) < len(rows) else 1
        parts.append(_draw_row(row, across, width, each, pens))
    return parts


def _common(keys: list[list[Row]]) -> list[Row]:
    """What is the same in every panel that has a key is said once, for all."""
    given = [key for key in keys if key]
    if not given:
        return []
    fullest = max(given, key=len)
    if len(given) == 1 and len(keys) > 1:
        return []
    if all(item in fullest for key in given for item in key):
        return fullest
    return [item for item in fullest if all(item in key for key in given)]


def _wrapped(row: list[tuple[Panel, list[Row]]], width: int, height: int) -> list[list[tuple[Panel, list[Row]]]]:
    need = max(_least_width(panel, key, width, height) for panel, key in row)
    lines = math.ceil(len(row) / max(1, (width + _GAP) // (need + _GAP)))
    across = math.ceil(len(row) / lines)
    return [row[start : start + across] for start in range(0, len(row), across)]


def _least_width(panel: Panel, key: list[Row], width: int, height: int) -> int:
    if panel.tree is not None:
        return width
    picture = next((mark for mark in panel.marks if isinstance(mark, Field) and mark.kind in ("image", "photo")), None)
    plot = 30 if panel.space else 15 if picture is None else min(max(picture.cells.shape[1], 8), 16)
    texts = [cell_len(line) for mark in panel.marks if isinstance(mark, Text) for line in mark.text.splitlines()]
    if picture is not None and grid_of(panel):
        plot = picture.cells.shape[1] * (max(texts) + 1)
    if panel.x.kind == "names":
        plot = max(plot, min(2 * len(panel.x.ticks), 40), max(cell_len(tick.text) for tick in panel.x.ticks) + 12)
    chrome = gutter(panel.y, width) + gutter(panel.right, width) + 2 * panel.framed
    labels = [
        cell_len(line) for text in (panel.title, panel.x.label, panel.y.label + "  ") for line in text.splitlines()
    ]
    whole = max([*labels, *map(length, key), *(text + chrome for text in texts)], default=0)
    return max(plot + chrome, whole + 1 if height >= _TALL else (whole + 1) // 2, min(whole + 1, 12))


def _draw_row(row: list[tuple[Panel, list[Row]]], across: int, width: int, height: int, pens: Pens) -> Canvas:
    each = (width + _GAP) // across - _GAP
    if (first := row[0][0]).tree is not None:
        title = Canvas.of(wrapped(first.title, width, NONE | BOLD), width, centered=True)
        return stacked([title, draw_tree(first.tree, width, height - title.height, pens)])
    layouts = [lay_out(panel, key, each, height, pens) for panel, key in row]
    above, below = max(one.above for one in layouts), max(one.below for one in layouts)
    drawn = []
    for (panel, key), layout in zip(row, layouts, strict=True):
        if (layout.above, layout.below) != (above, below):  # line its frame up with its neighbors'
            layout = lay_out(panel, key, each, height, pens, above - layout.above + below - layout.below)
        header = [[]] * (above - layout.above) + layout.header
        drawn.append(draw_panel(replace(layout, header=header), each, pens))
    if across == 1:
        return drawn[0]
    canvas = Canvas.blank(width, max(one.height for one in drawn))
    for index, one in enumerate(drawn):
        canvas.paste(index * (each + _GAP), 0, one)
    return canvas
