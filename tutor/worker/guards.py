"""Limits that a worker puts on itself."""

import faulthandler
import os
import resource
import signal
import sys
import threading
from pathlib import Path

from tutor.runner.limits import Limits


def leave_last_words(descriptor: int) -> None:
    """Write the stack before dying. No Python handler is involved, so no `except` can swallow it."""
    faulthandler.enable(descriptor)
    for number in (signal.SIGPROF, signal.SIGTERM):
        faulthandler.register(number, descriptor, chain=True)


def impose(limits: Limits | None) -> None:
    if limits is None:
        return
    signal.setitimer(signal.ITIMER_PROF, limits.cpu_seconds)
    if sys.platform == "linux":  # macOS does not enforce a limit on memory
        size = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
        wanted = size + limits.memory_bytes
        resource.setrlimit(resource.RLIMIT_AS, (wanted if ceiling < 0 else min(wanted, ceiling), ceiling))


def left_something_running() -> bool:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return threading.active_count() > 1
    return True
