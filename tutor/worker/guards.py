"""Limits that a worker puts on itself."""

import faulthandler
import os
import resource
import signal
import sys
import threading
from pathlib import Path

from tutor.runner.limits import PARALLEL_JOBS, Limits

_BYTES_TO_EXPLAIN = 2**28


def leave_last_words(descriptor: int) -> None:
    """Write the stack before dying. No Python handler is involved, so no `except` can swallow it."""
    faulthandler.enable(descriptor)
    for number in (signal.SIGPROF, signal.SIGTERM):
        faulthandler.register(number, descriptor, chain=True)


def impose(limits: Limits | None) -> None:
    if limits is None:
        return
    signal.setitimer(signal.ITIMER_PROF, limits.cpu_seconds)
    os.environ.setdefault("LOKY_MAX_CPU_COUNT", str(PARALLEL_JOBS))
    _limit(resource.RLIMIT_FSIZE, limits.file_bytes)
    if sys.platform == "linux":  # macOS does not enforce a limit on memory
        size = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        _limit(resource.RLIMIT_AS, size + limits.memory_bytes)


def make_room() -> None:
    """Explaining an error takes memory and stack, which the learner's code may have used up."""
    size, ceiling = resource.getrlimit(resource.RLIMIT_AS)
    if size not in (ceiling, resource.RLIM_INFINITY):
        _limit(resource.RLIMIT_AS, size + _BYTES_TO_EXPLAIN)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000))


def _limit(what: int, wanted: int) -> None:
    ceiling = resource.getrlimit(what)[1]
    resource.setrlimit(what, (wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling), ceiling))


def left_something_running() -> bool:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return threading.active_count() > 1
    return True
