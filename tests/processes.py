"""Watching processes through /proc."""

import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.terminal import PATIENCE

needs_proc = pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs Linux")


def descendants(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += map(int, listing.read_text().split())
    return found + [later for child in found for later in descendants(child)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)
    return found


def wait_until_gone(pids):
    assert pids
    eventually(lambda: not any(map(is_running, pids)))
