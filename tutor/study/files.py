"""Checking and running files that are named on the command line."""

import signal
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from tutor import locations
from tutor.course.model import Exercise
from tutor.progress.files import UnreadableFile, read_code
from tutor.progress.storage import make_private_folder
from tutor.runner.jobs import Check, RunScript, Source
from tutor.runner.outcome import Outcome, Verdict
from tutor.runner.pool import Runner
from tutor.runner.problem import Problem
from tutor.study.session import Study


def check_file(study: Study, step: Exercise, file: str | None, seed: int | None = None) -> tuple[str, Outcome]:
    """The file's name and its outcome. Without a file it is the learner's own, and only then is the result recorded."""
    sitting = study.sit(step)
    name = file or str(sitting.path())
    try:
        code = read_code(Path(name))
    except UnreadableFile as error:
        return name, Outcome(Verdict("failed", str(error)))
    if file is None:
        return name, sitting.run(seed)
    return name, study.runner.run(Check(step.task, Source(code, str(Path(name).absolute())), seed))


def run_script(file: Path, arguments: tuple[str, ...], on_event: Callable[[Any], None] | None) -> Outcome:
    """As `python FILE ARGUMENTS` does. With `on_event`, output, plots and warnings come as they happen."""
    try:
        source = Source(read_code(file), str(file.absolute()))
    except UnreadableFile as error:
        return Outcome(error=Problem("UnreadableFile", None, str(error)), exit_status=1)
    cache = locations.cache_folder(locations.home())
    with suppress(OSError):  # matplotlib makes do without
        make_private_folder(cache)
    runner = Runner(Path.cwd(), cache, warm=False)
    previous = signal.signal(signal.SIGINT, lambda *_: runner.interrupt())
    try:
        return runner.run_script(RunScript(source, (str(file), *arguments), live=on_event is not None), on_event)
    finally:
        signal.signal(signal.SIGINT, previous)
        runner.rest()
