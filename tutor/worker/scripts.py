"""Running code that is not checked: examples, the scratch page, and any script."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from tutor.method import install_recorder, notes, recording
from tutor.plots import gallery
from tutor.runner.jobs import Run, RunScript, Source
from tutor.runner.outcome import Outcome
from tutor.worker.stage import Stage, without_keyboard


def run_example(job: Run) -> tuple[Outcome, dict[str, Any]]:
    without_keyboard(job.source.filename)
    stage = Stage(job.source.filename, images=job.images)
    variables = _perform(stage, job.source)
    return stage.outcome(), variables


def run_script(job: RunScript, send: Callable[[object], None]) -> Outcome:
    sys.argv = list(job.argv)
    sys.path.insert(0, str(Path(job.source.filename).resolve().parent))
    stage = Stage(job.source.filename, send=send if job.live else None)
    _perform(stage, job.source)
    chose_to_exit = job.live and stage.error and stage.error.type == "SystemExit" and stage.error.message.isdigit()
    return replace(stage.outcome(), error=None) if chose_to_exit else stage.outcome()


def _perform(stage: Stage, source: Source) -> dict[str, Any]:
    install_recorder()
    with stage.watching():
        with recording() as record:
            variables = stage.run_file(source)
        gallery.show_open()
    if not stage.error:  # a script that broke off may have been about to do the sound thing
        stage.notes += notes(record)
    return variables
