"""What comes back from a worker."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from tutor.runner.problem import Problem

if TYPE_CHECKING:
    from tutor.plots.scene import Scene

Status = Literal["passed", "failed", "untouched", "broken"]


@dataclass(frozen=True)
class Verdict:
    status: Status
    """`untouched` is a starter that was not changed; `broken` is a fault in the lesson, not in the answer."""
    message: str
    case: tuple[tuple[str, str], ...] = ()
    """The smallest failing case as labeled values: its inputs, then what was expected and what came."""
    mistake: str = ""
    """The cause in words that are the same for everyone who makes it, so that it can be counted."""
    seed: int | None = None

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def word(self) -> str:
        return {"passed": "Passed", "broken": "Could not check"}.get(self.status, "Not yet")


@dataclass(frozen=True)
class Dial:
    """One knob of a playground: the values that it can take, and where it stands."""

    name: str
    labels: tuple[str, ...]
    position: int


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    shape: str
    preview: str


@dataclass(frozen=True)
class Finding:
    """A fault that an audit found."""

    problem: str
    fix: str
    line: int | None = None
    """In the lesson's Python file. Without it, the fault is in the Markdown."""


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict | None = None
    output: str = ""
    plots: tuple[Scene, ...] = ()
    images: tuple[bytes, ...] = ()
    error: Problem | None = None
    warnings: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    dials: tuple[Dial, ...] = ()
    variables: tuple[Variable, ...] = ()
    completions: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    cpu_seconds: float = 0.0
    libraries: frozenset[str] = frozenset()
    """Those of `tutor.runner.libraries` that the worker had loaded by the end."""
    exit_status: int = 0
    """What `python FILE` would have ended with."""


def lesson_fault(detail: str, seed: int | None = None) -> Verdict:
    message = f"The lesson's own check has a fault; your code is not to blame. Please tell your instructor: {detail}"
    return Verdict("broken", message, seed=seed)
