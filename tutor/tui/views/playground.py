"""A plot that knobs redraw."""

from __future__ import annotations

from dataclasses import replace

from textual.geometry import Region

from tutor.runner.outcome import Dial, Outcome
from tutor.text import printable
from tutor.tui import rows
from tutor.tui.keys import Key
from tutor.tui.layout import is_wide, two_columns
from tutor.tui.result import Result, waiting
from tutor.tui.rows import Row
from tutor.tui.views.reading import Arrangement, View

_TURNS = {"left": -1, "right": 1, "shift+left": -5, "shift+right": 5, "home": -9999, "end": 9999}
_LEAST_PLOT_HEIGHT = 12


class PlaygroundView(View):
    dials: tuple[Dial, ...] = ()
    chosen = 0
    result: Result | None = None
    full = False

    def begin(self) -> None:
        self.screen.tutor.errands.submit(self.sitting.play, self._drawn, urgent=True)

    def keys(self) -> list[Key]:
        keys = [Key("←→", "Turn", "Turn the knob; with Shift, five steps at a time")]
        keys += [Key("↑↓", "Knob", "Choose another knob")] * (len(self.dials) > 1)
        keys += [Key("ctrl+f", "Smaller" if self.full else "Full", "Give the plot the whole screen", self._toggle)]
        keys += [Key("escape", "", "Back to the text", self._toggle)] * self.full
        return [*keys, Key("ctrl+c", "", "Stop the drawing", self.sitting.study.runner.stop)]

    def _toggle(self) -> None:
        self.full = not self.full
        self.screen.draw()

    def takes(self, key: str, *, printable: bool) -> bool:
        if self.dials and key in ("up", "down", "tab"):
            self.chosen = (self.chosen + (-1 if key == "up" else 1)) % len(self.dials)
            self.screen.draw()
        elif self.dials and key in _TURNS:
            self._turn(_TURNS[key])
        elif key == "enter":
            self.screen.go_on()
        else:
            return (self.screen.result if self.full else self.screen.text).scroll_by_key(key)
        return True

    def _turn(self, steps: int) -> None:
        dial = self.dials[self.chosen]
        turned = replace(dial, position=max(0, min(dial.position + steps, len(dial.labels) - 1)))
        if turned != dial:
            self.dials = tuple(turned if each is dial else each for each in self.dials)
            positions = tuple(each.position for each in self.dials)
            self.screen.tutor.errands.submit(lambda: self.sitting.play(positions), self._drawn)
            self.screen.bar.show(self.screen.bar.spot, self._knob_rows)

    def _drawn(self, outcome: Outcome) -> None:
        if self.is_current:
            self.result, self.dials = Result(outcome), self.dials or outcome.dials
            self.screen.draw()

    def _plot_rows(self, width: int, height: int) -> list[Row]:
        if not self.result:
            return waiting("Drawing…", width, height)
        return self.result.rows(width, height, self.look, with_message=False, plot_first=True)

    def _knob_rows(self, width: int, height: int) -> list[Row]:
        names = max((len(dial.name) for dial in self.dials), default=0)
        values = max((len(label) for dial in self.dials for label in dial.labels), default=0)
        length = max(4, min(40, width - names - values - 6))
        lines = []
        for index, dial in enumerate(self.dials):
            color = "bold blue" if index == self.chosen else "bright_black"
            at = round(dial.position * (length - 1) / max(1, len(dial.labels) - 1))
            name = f"{'▸' if index == self.chosen else ' '} {dial.name.replace('_', ' '):<{names}} "
            slider = ("━" * at + "●", color), ("─" * (length - 1 - at), "bright_black")
            lines.append(
                rows.line((name, color), *slider, (printable(f" {dial.labels[dial.position]}"), "bold"), width=width)
            )
        return lines

    def arrange(self, body: Region) -> Arrangement:
        screen, panes, rest = self.screen, {}, body
        knobs = max(1, len(self.dials))
        if not self.full:
            if is_wide(body):
                text, rest = two_columns(body)
                rest = rest.shrink((1, 0, 1, 0))
            else:
                needed = len(self.text_rows(body.width - 2, 1)) + 1
                text, rest = body.split_horizontal(max(3, min(needed, 13, body.height - knobs - _LEAST_PLOT_HEIGHT)))
            panes[screen.text] = (text, self.text_rows)
        plot, bar = rest.split_horizontal(rest.height - knobs)
        return Arrangement({**panes, screen.result: (plot, self._plot_rows), screen.bar: (bar, self._knob_rows)})
