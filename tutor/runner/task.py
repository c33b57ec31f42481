"""What a worker needs to know of a lesson."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class LessonCode:
    """A lesson's Python file, with what it needs to load."""

    path: str
    settings: Mapping[str, Any]
    data_folders: tuple[str, ...]


@dataclass(frozen=True)
class Task:
    """An exercise."""

    lesson: LessonCode
    name: str
    starter: str
    solution: str
