"""Causes that need no authoring. They work in every exercise."""

import dis
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from tutor.grading.calls import make_call
from tutor.grading.compare import conform, same_form, same_values
from tutor.grading.differences import Cause, Pair, shape_cause, swap_cause, value_cause
from tutor.grading.exam import Exam, Mark
from tutor.grading.exercise import Function
from tutor.grading.showing import kind_of
from tutor.text import count

__all__ = ["Cause", "diagnose"]


@dataclass(frozen=True)
class _Evidence:
    exam: Exam
    function: Function
    marks: list[Mark]
    index: int

    @property
    def mark(self) -> Mark:
        return self.marks[self.index]

    @property
    def comparable(self) -> bool:
        return all(mark.flaw in (None, "differs") for mark in self.marks)

    def parameter(self, position: int) -> str:
        """As the learner calls it."""
        theirs = inspect.getfullargspec(self.function).args if inspect.isfunction(self.function) else []
        return theirs[position] if position < len(theirs) else self.exam.parameters[position]

    def pairs(self) -> list[Pair]:
        """The shown case first."""
        order = sorted(range(len(self.marks)), key=lambda index: index != self.index)
        kept = [index for index in order if self.marks[index].flaw in (None, "differs")]
        return [Pair(self.exam.answer(at).value, self.marks[at].value, _rows(self.exam.cases[at])) for at in kept]


def diagnose(exam: Exam, function: Function, marks: list[Mark], index: int) -> Cause:
    evidence = _Evidence(exam, function, marks, index)
    mark, name = evidence.mark, exam.name
    match mark.flaw:
        case "banned":
            use = mark.call.banned[0]
            where = f"on line {use.line}" if use.line else "as it stands"
            message = f"This one is to be done by hand, so {use.ban.label} is not allowed inside `{name}`"
            return Cause("banned call", f"{message}; yours uses `{use.name}` {where}. Work it out yourself.")
        case "nothing" if mark.call.output.strip():
            message = f"`{name}` prints its answer but does not return it. Printing only shows a value: use `return`."
            return Cause("printed, not returned", message)
        case "nothing":
            return Cause("nothing returned", f"`{name}` returns nothing (`None`). End it with `return` and the result.")
        case "unfinished":
            return Cause("", "Part of the result is still `...`. Put your own code in place of each `...`.")
        case "changed":
            argument = evidence.parameter(mark.call.changed() or 0)
            message = f"`{name}` changes its argument `{argument}` in place, so whoever called it loses their data."
            return Cause("argument changed", f"{message} Make a new value, or work on `{argument}.copy()`.")
        case "judged":
            return Cause(mark.complaint, mark.complaint)
        case "raised":
            label = type(mark.call.error).__name__
            return Cause(label, f"`{name}` stopped with an error on this input. {_only_sometimes(evidence)}".strip())
        case "form" | "unusable":
            pair = Pair(exam.answer(index).call.result, mark.call.result, _rows(exam.cases[index]))
            unusable = f"`{name}` returned {kind_of(pair.got)} that is not what the task describes. Read it once more."
            return shape_cause("Your result", pair, exam.exercise.parts) or Cause("wrong kind of result", unusable)
        case _:
            try:
                return next(filter(None, _why_it_differs(evidence)))
            except RecursionError:
                return Cause("wrong kind of result", f"`{name}` returned something that contains itself.")


def _why_it_differs(evidence: _Evidence) -> Iterator[Cause | None]:
    exercise, pairs = evidence.exam.exercise, evidence.pairs()
    subject = f"What is compared ({exercise.viewer[0]})" if exercise.viewer else "Your result"
    parts = () if exercise.viewer else exercise.parts
    yield _always_the_same(evidence)
    yield swap_cause(pairs, parts, exercise.same)
    yield _unused_parameter(evidence)
    yield value_cause(subject, pairs, parts, exercise.same)
    yield _as_if_called_otherwise(evidence)
    yield shape_cause(subject, pairs[0], parts)
    wrong = [at for at in range(len(parts)) if any(not _part_is_right(evidence, pair, at) for pair in pairs)]
    if 0 < len(wrong) < len(parts):
        right = " and ".join(f"`{part}`" for at, part in enumerate(parts) if at not in wrong)
        message = f"You have {right} right. Look again at how you work out `{parts[wrong[0]]}`."
    else:
        message = f"`{evidence.exam.name}` gives a different result from the expected one on this input."
    yield Cause("", f"{message} {_only_sometimes(evidence)}".strip())


def _part_is_right(evidence: _Evidence, pair: Pair, at: int) -> bool:
    whole = isinstance(pair.got, tuple) and len(pair.got) == len(pair.expected)
    return whole and evidence.exam.exercise.same(pair.expected[at], pair.got[at])


def _always_the_same(evidence: _Evidence) -> Cause | None:
    first, *others = evidence.marks
    varies = any(not same_values(evidence.exam.answer(0).value, pair.expected) for pair in evidence.pairs())
    if not (evidence.comparable and len(others) > 1 and varies):
        return None
    if not all(same_values(first.value, other.value) for other in others):
        return None
    opening = "It is right only on the example: " if first.flaw is None else ""
    message = f"{opening}`{evidence.exam.name}` always returns the same answer, whatever it is given."
    return Cause("same answer every time", f"{message} It should depend on its parameters.")


def _unused_parameter(evidence: _Evidence) -> Cause | None:
    ours, theirs = _unread(evidence.exam.reference), _unread(evidence.function)
    for position in sorted(theirs - ours):
        if position < len(evidence.exam.cases[0]):
            name = evidence.parameter(position)
            message = f"`{evidence.exam.name}` never uses its parameter `{name}`, so it ignores what it is given there."
            return Cause(
                "parameter ignored", f"{message} Use `{name}` where you now have a fixed value or another name."
            )
    return None


def _unread(function: Function) -> set[int]:
    if not inspect.isfunction(function) or "locals" in function.__code__.co_names:
        return set()
    code = function.__code__
    read = set(code.co_cellvars)
    for instruction in dis.get_instructions(code):
        if "LOAD_FAST" in instruction.opname:
            read.update(instruction.argval if isinstance(instruction.argval, tuple) else [instruction.argval])
    return {position for position, name in enumerate(code.co_varnames[: code.co_argcount]) if name not in read}


def _as_if_called_otherwise(evidence: _Evidence) -> Cause | None:
    """Their answers are the solution's answers to slightly different arguments."""
    exam = evidence.exam
    if not evidence.comparable or exam.exercise.viewer or exam.exercise.same is same_form:
        return None
    order = sorted(range(len(exam.cases)), key=lambda index: index != evidence.index)

    def explains(change: Function) -> bool:
        for index in order:
            call = make_call(exam.reference, change(list(exam.cases[index])), exam.seed + index)
            if call.error or not exam.exercise.same(conform(call.result, call.result), evidence.marks[index].value):
                return False
        return True

    case = exam.cases[evidence.index]
    for at in (at for at, value in enumerate(case) if isinstance(value, int | np.integer)):
        for step, words in ((-1, "one less"), (1, "one more")):
            if explains(lambda given, at=at, step=step: (*given[:at], given[at] + step, *given[at + 1 :])):
                message = f"Off by one: your result is the one for `{evidence.parameter(at)}` {words} than it is."
                return Cause("off by one", f"{message} Check where your counting starts and stops.")
    for left, right in combinations(range(len(case)), 2):
        swap = {left: right, right: left}
        if same_form(case[left], case[right]) and explains(
            lambda given, swap=swap: tuple(given[swap.get(at, at)] for at in range(len(given)))
        ):
            names = f"`{exam.parameters[left]}` and `{exam.parameters[right]}`"
            return Cause("arguments swapped", f"{names} have swapped roles: your result is right the other way round.")
    return None


def _only_sometimes(evidence: _Evidence) -> str:
    """What the cases that work have in common."""
    cases = evidence.exam.cases
    good = [case for case, mark in zip(cases, evidence.marks, strict=True) if mark.flaw is None]
    bad = [case for case, mark in zip(cases, evidence.marks, strict=True) if mark.flaw]
    if not good:
        return ""
    for position in range(min(map(len, cases))):
        works, fails = ({_trait(case[position]) for case in group} for group in (good, bad))
        if len(works) == 1 and "" not in works and not works & fails:
            name = evidence.parameter(position)
            return f"Of the cases tried, it is right only where `{name}` {works.pop()}. It must not depend on that."
    if len(good) == 1 and evidence.marks[0].flaw is None:
        return "It is right only on the first example: look for something that holds for that data alone."
    return f"It is right on {len(good)} of the {len(cases)} cases, so look at what sets this one apart."


def _trait(value: Any) -> str:
    if isinstance(value, int | float | np.number):
        return f"is {value:g}"
    return f"has {count(value.shape[1], 'column')}" if getattr(value, "ndim", 0) == 2 else ""


def _rows(case: tuple[Any, ...]) -> int:
    return next((len(value) for value in case if isinstance(value, list) or bool(getattr(value, "shape", ()))), 0)
