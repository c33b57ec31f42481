"""The only place that knows where files go."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the lessons and the data inside the package; a checkout keeps them beside it.
_SHIPPED = _PACKAGE if (_PACKAGE / "lessons").is_dir() else _PACKAGE.parent

BUILT_IN_COURSE = _SHIPPED / "lessons"
BUILT_IN_DATA = _SHIPPED / "data"


def home() -> Path:
    """The one folder that the tutor writes to."""
    if chosen := os.environ.get("TUTOR_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("terminal-ml-tutor", appauthor=False)


def course_folder(home: Path, course_id: str) -> Path:
    """A learner's files and journal for one course. Their code runs here."""
    return home / "courses" / course_id


def cache_folder(home: Path) -> Path:
    return home / "cache"


def crash_log(home: Path) -> Path:
    return home / "crash.log"
