"""Everything that the search can find: commands, lessons, glossary terms and steps."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tutor.study.overview import glossary
from tutor.tui.keys import Key
from tutor.tui.picker import Entry

if TYPE_CHECKING:
    from tutor.tui.app import TutorApp


def entries(app: TutorApp, keys: list[Key]) -> list[Entry]:
    lessons = app.study.course.lessons()
    commands = {key.help: Entry(key.help, key.name or "command", key.action) for key in keys if key.action}
    found = list(commands.values())
    found += [
        Entry(lesson.title, f"lesson {lesson.id}", partial(_open_lesson, app, lesson.id), about=lesson.steps[0].text)
        for lesson in lessons
    ]
    found += terms(app)
    steps = (step for lesson in lessons for step in lesson.steps)
    return found + [Entry(step.title, step.id, partial(app.open_step, step), about=step.text) for step in steps]


def terms(app: TutorApp) -> list[Entry]:
    return [
        Entry(term.word, "glossary", partial(app.open_step, step), about=f"{term.meaning}\n\n*Taught in {step.id}.*")
        for term, step in glossary(app.study)
    ]


def _open_lesson(app: TutorApp, lesson_id: str) -> object:
    return app.open_step(app.study.locate(lesson_id))
