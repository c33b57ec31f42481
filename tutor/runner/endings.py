"""Putting into words why a worker ended before it answered."""

import re
import signal
from enum import Enum, auto

from tutor.runner.jobs import Check, Evaluate, Job, Run, RunScript, Source
from tutor.runner.limits import Limits
from tutor.runner.outcome import Outcome, Verdict, lesson_fault
from tutor.runner.problem import Place, Problem

_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)


class Cut(Enum):
    """Why the runner cut a run short."""

    STOPPED = auto()
    WAITED = auto()
    FLOODED = auto()


def unanswered(job: Job, limits: Limits | None, cut: Cut | None, exit_code: int | None, last_words: str) -> Outcome:
    """`last_words` is the stack that faulthandler wrote, which it can do even from inside compiled code."""
    place = _place(job.source, last_words) if isinstance(job, Check | Run | RunScript) else None
    kind, message, explanation = _reason(limits or Limits(), cut, exit_code)
    if isinstance(job, Evaluate):
        explanation = "That ended the console's variables. Run your code again to bring them back."
    if place:
        explanation = f"It was on line {place.line}. {explanation}"
    error = Problem(kind, place.line if place else None, message, explanation, (place,) if place else ())
    if isinstance(job, RunScript) and exit_code == 0:
        return Outcome()
    if kind == "Killed":
        return mishap(job, error)
    if not isinstance(job, Check):
        return Outcome(error=error, exit_status=exit_code if exit_code and exit_code > 0 else 1)
    if kind == "TimeLimit" and not place and job.task.lesson.path in last_words:
        return Outcome(lesson_fault(f"{job.task.lesson.path} ran out of time."))
    return Outcome(Verdict("failed", message, mistake="" if cut is Cut.STOPPED else kind), error=error)


def not_started(job: Job, cause: str) -> Outcome:
    advice = "The machine may be short of memory or of processes. Try again; if it goes on, run `tutor doctor`."
    return mishap(job, Problem("NotStarted", None, f"Python could not be started to run your code: {cause}", advice))


def mishap(job: Job, error: Problem) -> Outcome:
    """For what says nothing about the learner's answer, and so is not counted as a try."""
    return Outcome(Verdict("broken", error.message) if isinstance(job, Check) else None, error=error, exit_status=1)


def _place(source: Source, last_words: str) -> Place | None:
    spelled = source.filename.encode("ascii", "backslashreplace").decode()
    lines = source.code.split("\n")
    for filename, number, function in _FRAME.findall(last_words):
        if filename == spelled and 0 < int(number) <= len(lines):
            return Place(int(number), function, lines[int(number) - 1].strip())
    return None


def _reason(limits: Limits, cut: Cut | None, exit_code: int | None) -> tuple[str, str, str]:
    endless = "If that is a loop, check that something inside it brings it to an end."
    if cut is Cut.STOPPED:
        return "Stopped", "You stopped the run.", "Nothing is lost: change what you like and run it again."
    if cut is Cut.FLOODED:
        megabytes = limits.output_bytes // 10**6
        return "OutputLimit", f"Your code printed more than {megabytes} MB, so it was stopped.", endless
    if cut is Cut.WAITED:
        message = f"Your code had not finished after {limits.wall_seconds:g} seconds, so it was stopped."
        return "TimeLimit", message, "Look for a `sleep` or a wait; on a busy machine it may also be an endless loop."
    if exit_code == -signal.SIGPROF:
        message = f"Your code was still computing after {limits.cpu_seconds:g} seconds, so it was stopped."
        return "TimeLimit", message, endless
    if exit_code is None or -exit_code in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP):
        message = "The process that ran your code was ended from outside."
        return "Killed", message, "A machine does that when it is short of memory. Try again, with smaller arrays."
    if exit_code < 0:
        message = f"Python itself crashed ({signal.strsignal(-exit_code)})."
        return "Crash", message, "That happens inside compiled code, or in very deep recursion. Your file is safe."
    message = f"Your code ended its own process, with exit status {exit_code}, before it had finished."
    return "Exit", message, "Remove the call that does it, such as `os._exit`."
