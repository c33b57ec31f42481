"""An outcome in words, the same in every interface."""

from textwrap import indent

from tutor.runner.outcome import Outcome, Verdict
from tutor.runner.problem import Problem
from tutor.text import printable


def headline(verdict: Verdict) -> str:
    return printable(f"{verdict.word}. {verdict.message}")


def case_lines(verdict: Verdict) -> list[tuple[str, str]]:
    """The failing case, as aligned labels with their values."""
    width = max((len(label) for label, _ in verdict.case), default=0)
    return [(f"{label:>{width}}  ", indent(value, " " * (width + 2)).lstrip(" ")) for label, value in verdict.case]


def trace_lines(problem: Problem) -> list[str]:
    return [
        printable(
            f"line {place.line}{'' if place.function == '<module>' else f', in {place.function}'}: {place.source}"
        )
        for place in problem.trace
    ]


def real_message(problem: Problem) -> str:
    return printable(f"{problem.type}: {problem.message}" if problem.message else problem.type)


def feedback(outcome: Outcome) -> str:
    """All that a learner is told about a check."""
    lines = [headline(outcome.verdict)] if outcome.verdict else []
    if error := outcome.error:
        lines += [printable(error.explanation), *trace_lines(error)]
        lines += [] if outcome.verdict and error.message in outcome.verdict.message else [real_message(error)]
    if outcome.verdict:
        lines += [f"  {label}{value}" for label, value in case_lines(outcome.verdict)]
    return "\n".join(filter(None, lines))
