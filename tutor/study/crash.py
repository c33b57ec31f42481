"""What is left behind when the tutor itself fails."""

import platform
import time
import traceback

from tutor import __version__, locations
from tutor.progress.storage import append_lines


def report_crash(error: BaseException) -> str:
    """Write the log, and give the short message."""
    log = locations.crash_log(locations.home())
    heading = f"{time.ctime()}: tutor {__version__}, Python {platform.python_version()}, {platform.platform()}\n"
    try:
        append_lines(log, (heading + "".join(traceback.format_exception(error))).encode(errors="replace"))
    except OSError:
        return f"The tutor itself ran into a fault; you did nothing wrong. {type(error).__name__}: {error}"
    return f"The tutor itself ran into a fault; you did nothing wrong. The details, for your instructor, are in {log}"
