"""A thing that the learner can do. The footer, the help page and the search are all made from these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.text import Text

from tutor.tui.rows import Row, line


@dataclass(frozen=True)
class Key:
    key: str
    """As Textual names it. Empty for what only the search offers."""
    label: str
    """For the footer. Empty keeps it out of there."""
    help: str
    action: Callable[[], object] | None = None
    """None for a key that is only described here, and handled elsewhere."""

    @property
    def name(self) -> str:
        return self.key.title().replace("Escape", "Esc")


def footer(keys: Sequence[Key], always: Sequence[Key], width: int) -> Row:
    """As many of `keys` as fit, in order, and then those that are always there."""

    def entry(key: Key) -> Text:
        return Text.assemble((key.name, "bold blue"), f" {key.label}")

    last = [entry(key) for key in always if key.label]
    room, first = width - sum(text.cell_len + 2 for text in last) + 2, []
    for text in (entry(key) for key in keys if key.label):
        if (room := room - text.cell_len - 2) < 0:
            break
        first.append(text)
    return line(Text("  ").join(first + last), width=width)
