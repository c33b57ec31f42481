"""Steps with a draft that is saved as it is typed, and the simplest of them, the reflection."""

from __future__ import annotations

import os
import shlex
import subprocess

from rich.text import Text
from textual.app import SuspendNotSupported
from textual.geometry import Region

from tutor.course.model import Reflection
from tutor.study.sitting import Refused
from tutor.tui.editor import Editor
from tutor.tui.keys import Key
from tutor.tui.rows import Row
from tutor.tui.screen import column
from tutor.tui.views.reading import Arrangement, View, rule


class DraftView(View):
    def load(self, *, is_code: bool) -> None:
        self.screen.editor.open(self.sitting.draft.text, is_code=is_code)

    def typing_in(self) -> Editor | None:
        return self.screen.editor

    def keys(self) -> list[Key]:
        return [
            Key("ctrl+s", "", "Save now (your work is also saved as you type)", self.save),
            Key("ctrl+e", "", "Edit in your own editor ($VISUAL or $EDITOR)", self.edit_outside),
            Key("ctrl+z", "", "Undo; Ctrl+Y redoes"),
        ]

    def takes(self, key: str, *, printable: bool) -> bool:
        return key in ("pageup", "pagedown") and self.screen.text.scroll_by_key(key)

    def typed(self) -> None:
        self.sitting.draft.text = self.screen.editor.text

    def tick(self) -> None:
        if change := self.sitting.sync():
            self.screen.editor.swap_in(self.sitting.draft.text)
            if change == "conflict":
                self.screen.say("The file was changed elsewhere as you typed. Ctrl+Z brings back your version.")

    def save(self) -> None:
        self.tick()
        trouble = self.sitting.study.learner.trouble
        self.screen.say(trouble or "Saved. Your work is always saved as you type.")

    def edit_outside(self) -> None:
        path = self.sitting.path()
        command = os.environ.get("VISUAL") or os.environ.get("EDITOR")
        if not command:
            raise Refused("No editor is set. Quit, type `export EDITOR=nano`, and start again.")
        failure = None
        try:
            with self.screen.app.suspend():
                try:  # an error that left this block would leave the screen suspended
                    subprocess.run([*shlex.split(command), path], check=False)
                except (OSError, ValueError, KeyboardInterrupt) as error:
                    failure = getattr(error, "strerror", None) or type(error).__name__
        except SuspendNotSupported:
            failure = "this terminal cannot be handed over"
        self.tick()
        if failure:
            raise Refused(f"Could not run {command}: {failure}.")


class ReflectionView(DraftView):
    def begin(self) -> None:
        self.load(is_code=False)

    def keys(self) -> list[Key]:
        label = "Keep this too" if self.sitting.done else "Keep, and compare"
        return [Key("ctrl+r", label, "Keep your answer, and see a model answer", self.submit), *super().keys()]

    def submit(self) -> None:
        self.sitting.reflect(self.screen.editor.text)
        self.screen.draw()
        if spot := self.screen.text.spot:
            self.show_end_of_text(len(self.additions(spot.width - 2)[0]))

    def additions(self, width: int) -> list[list[Row]]:
        assert isinstance(self.sitting.step, Reflection)
        return (
            [self.aside("A model answer", self.sitting.step.model_answer, "green", width)] if self.sitting.done else []
        )

    def arrange(self, body: Region) -> Arrangement:
        page = column(body)
        needed = len(self.text_rows(page.width - 2)) + 1
        text, rest = page.split_horizontal(min(needed, page.height - max(5, page.height // 3)))
        bar, editor = rest.split_horizontal(1)
        label = Text("In your own words", "bold")
        panes = {self.screen.bar: (bar, lambda width, _: rule(label, width, "kept, never graded"))}
        return Arrangement({self.screen.text: (text, self.text_rows), **panes}, editor.shrink((0, 1, 0, 1)))
