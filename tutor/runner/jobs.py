"""What a worker can be asked to do."""

from dataclasses import dataclass

from tutor.runner.task import LessonCode, Task


@dataclass(frozen=True)
class Source:
    code: str
    filename: str


@dataclass(frozen=True)
class Check:
    task: Task
    source: Source
    seed: int | None = None
    """Replays the cases of an earlier check. Without it they are drawn afresh."""
    images: bool = False
    """Also return each figure as a PNG."""


@dataclass(frozen=True)
class Run:
    source: Source
    images: bool = False


@dataclass(frozen=True)
class RunScript:
    """Run a file as `python FILE ARGUMENTS` does."""

    source: Source
    argv: tuple[str, ...]
    live: bool = False
    """Send each plot and warning when it happens."""


@dataclass(frozen=True)
class Play:
    lesson: LessonCode
    name: str
    positions: tuple[int, ...] | None = None
    """Where each knob stands. Without it, each is at its start."""


@dataclass(frozen=True)
class Evaluate:
    """Run a console entry among the variables of the worker's last run."""

    code: str


@dataclass(frozen=True)
class ListVariables:
    pass


@dataclass(frozen=True)
class LookUp:
    """The signature and documentation of a dotted name, as `code` means it."""

    code: str
    name: str


@dataclass(frozen=True)
class Complete:
    """The ways to finish a dotted name, as `code` means it."""

    code: str
    name: str


@dataclass(frozen=True)
class Audit:
    """Prove an exercise sound."""

    task: Task
    seeds: int
    mutate: bool
    earlier_examples: tuple[str, ...]


@dataclass(frozen=True)
class Rehearse:
    """Get ready while waiting, for a check of `task` or else for any code. It has no reply."""

    task: Task | None = None


Job = Check | Run | RunScript | Play | Evaluate | ListVariables | LookUp | Complete | Audit
