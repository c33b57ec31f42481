"""Drawing a playground at one setting of its knobs."""

from dataclasses import replace

from tutor.grading import lesson_file
from tutor.grading.exercise import LessonFault
from tutor.runner.jobs import Play
from tutor.runner.outcome import Dial, Outcome
from tutor.runner.problem import Problem
from tutor.worker import canvas
from tutor.worker.stage import Stage


def play(job: Play) -> Outcome:
    stage = Stage(job.lesson.path)
    dials: tuple[Dial, ...] = ()
    try:
        with stage.quiet():
            lesson = lesson_file.load(job.lesson)
            playground = lesson.playground(job.name)
            knobs = playground.knobs
            dials = tuple(Dial(name, knob.labels(), knob.start) for name, knob in knobs.items())
            if job.positions and len(job.positions) == len(dials):
                moved = zip(dials, job.positions, strict=True)
                dials = tuple(replace(dial, position=min(at, len(dial.labels) - 1)) for dial, at in moved)
            with lesson.blamed():
                values = {dial.name: knobs[dial.name].values[dial.position] for dial in dials}
                if figure := canvas.paint(playground.draw, **values):
                    stage.show(figure)
    except LessonFault as fault:
        stage.error = Problem("LessonFault", fault.line, str(fault), "The lesson's own Python is at fault, not you.")
    return replace(stage.outcome(), dials=dials)
