"""A learner's work in one course, and the versioned JSON file that carries it to an instructor."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tutor.progress.journal import Event, event_from

FORMAT = "terminal-ml-tutor record"
VERSION = 1


class Unusable(Exception):
    """A file or a folder that a report cannot use. The message says why, without naming it."""


@dataclass(frozen=True)
class Record:
    course: str
    account: str
    name: str
    began: float
    """When the journal began, or 0 if it has not. It never changes, so it helps to tell whose record this is."""
    active: float
    """When the journal was last added to."""
    events: Sequence[Event]
    code: Mapping[str, str]
    """The learner's file for each exercise that has one."""


def lesson_of(step_id: str) -> str:
    return step_id.partition("/")[0]


def work_in(events: Sequence[Event], lessons: Collection[str] | None = None) -> list[Event]:
    """Where a learner browsed and how they set the tutor up is no part of their work."""
    work = [event for event in events if event.kind not in ("position", "setting")]
    return work if lessons is None else [event for event in work if lesson_of(event.step) in lessons]


def encode(record: Record) -> bytes:
    fields = {"format": FORMAT, "v": VERSION} | vars(record)
    return json.dumps(fields | {"events": [event.as_json() for event in record.events]}).encode() + b"\n"


def decode(data: bytes, where: Path) -> Record:
    try:
        fields: Any = json.loads(data)
    except (ValueError, RecursionError):
        raise Unusable("it is damaged" if FORMAT.encode() in data[:100] else "it is not a record") from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise Unusable("it is not a record")
    if type(version := fields.get("v")) is int and version > VERSION:
        raise Unusable("it was written by a newer version of the tutor")
    texts = [fields.get(key) for key in ("course", "account", "name")]
    times = [fields.get(key) for key in ("began", "active")]
    events, code = fields.get("events"), fields.get("code")
    if version == VERSION and isinstance(events, list) and isinstance(code, dict) and all(map(_is_time, times)):
        whole = [event for item in events if (event := event_from(item, where))]
        if len(whole) == len(events) and all(isinstance(text, str) for text in (*texts, *code.values())):
            fields["events"] = whole
            return Record(**{key: fields[key] for key in Record.__dataclass_fields__})
    raise Unusable("it is damaged")


def _is_time(value: object) -> bool:
    """By the journal's own rule."""
    return event_from({"v": 1, "kind": "done", "step": "", "at": value}, "") is not None
