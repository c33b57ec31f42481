"""The append-only journal from which all progress is derived: a JSON object a line, each with its format version."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from tutor.progress.storage import append_lines

VERSION = 1
Kind = Literal["position", "done", "check", "hint", "solution", "answer", "reflection", "review", "setting"]
_KINDS = frozenset(get_args(Kind))
LATEST_TIME = 32_503_680_000
"""The year 3000. A later time is damage, and no calendar could show it."""
_BYTES_COMPARED = 512
_decode = json.JSONDecoder().decode


class NewerJournal(Exception):
    def __init__(self, where: Path | str) -> None:
        super().__init__(
            f"{where} was written by a newer version of the tutor, so it is left untouched. Please update."
        )


class Event(NamedTuple):
    kind: Kind
    step: str
    """For a `setting`, its name."""
    at: float
    """Seconds since 1970."""
    ok: bool = False
    text: str = ""
    """The mistake of a check, the answer to a question, a reflection, or a setting's value."""
    seed: int | None = None

    def as_json(self) -> dict[str, Any]:
        return {"v": VERSION} | {name: value for name, value in self._asdict().items() if value not in ("", None)}


def event_from(record: Any, where: Path | str) -> Event | None:
    """None for anything that is not a whole, well-formed event."""
    if type(record) is not dict or type(version := record.get("v")) is not int:
        return None
    if version > VERSION:
        raise NewerJournal(where)
    get = record.get
    kind, step, at, ok, text, seed = get("kind"), get("step"), get("at"), get("ok", False), get("text", ""), get("seed")
    texts = type(kind) is str and kind in _KINDS and type(step) is str and type(text) is str
    numbers = type(at) in (int, float) and 0 <= at < LATEST_TIME and (seed is None or type(seed) is int)  # type: ignore[operator]
    return Event(kind, step, at, ok, text, seed) if texts and numbers and type(ok) is bool else None  # type: ignore[arg-type]


def parse(data: bytes, where: Path | str) -> Iterator[Event]:
    """A damaged line costs that line only."""
    for line in data.decode("utf-8-sig", errors="replace").split("\n"):
        try:
            record = _decode(line)
        except (ValueError, RecursionError):
            continue
        if event := event_from(record, where):
            yield event


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.unsaved: list[Event] = []
        self.events: list[Event] = []
        """All that has been read. It only grows; a file that was deleted or replaced gets a new list."""
        self._read_up_to, self._last_read = 0, b""

    def read_new(self) -> list[Event]:
        """What any tutor, this one included, has written since the last call."""
        data = b""
        with suppress(FileNotFoundError, NotADirectoryError), self.path.open("rb") as file:
            file.seek(self._read_up_to - len(self._last_read))
            data = file.read()
        if not data.startswith(self._last_read):
            self.events, self._read_up_to, self._last_read = [], 0, b""
            return self.read_new()
        data = data.removeprefix(self._last_read)
        whole = data.rfind(b"\n") + 1
        if data.endswith(b"}") and any(parse(data[whole:], self.path)):  # an editor dropped the last newline
            whole = len(data)
        events = list(parse(data[:whole], self.path))
        self.events += events
        self._read_up_to += whole
        self._last_read = (self._last_read + data[:whole])[-_BYTES_COMPARED:]
        return events

    def flush(self) -> None:
        """Write what is unsaved. If that fails, it is still there for the next try."""
        if self.unsaved:
            append_lines(self.path, "".join(json.dumps(event.as_json()) + "\n" for event in self.unsaved).encode())
            self.unsaved.clear()
