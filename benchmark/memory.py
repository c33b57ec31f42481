"""Memory for each learner when twenty are at work, with shared pages divided among those who share them (PSS)."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import psutil

from benchmark.peers import Kernel
from benchmark.timing import row, start_tutor
from tutor.study.session import Study

_LEARNERS = 20


def _megabytes(processes: list[psutil.Process]) -> float:
    return sum(process.memory_full_info().pss for process in processes) / 2**20


def twenty_learners(folder: Path) -> None:
    step = Study().exercise("estimators/fit-model")
    with ExitStack() as stack:
        screens = []
        for learner in range(_LEARNERS):
            os.environ["TUTOR_HOME"] = str(folder / str(learner))
            Study().sit(step).path().write_text(step.task.solution)
            screens.append(stack.enter_context(closing(start_tutor(folder, step.id))))
            screens[-1].time("ctrl+r", "Passed")
        screens[-1].rest()
        ours = [_megabytes(screen.family()) for screen in screens]
        interface = [_megabytes(screen.family()[:1]) for screen in screens]
    with ExitStack() as stack:
        pairs = []
        for learner in range(_LEARNERS):
            command = [sys.executable, "-m", "jupyter_server", "--allow-root", f"--sock={folder}/{learner}.sock"]
            server = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(server.kill)
            kernel = stack.enter_context(closing(Kernel(folder)))
            kernel.check(step, 1)
            pairs.append([psutil.Process(server.pid), psutil.Process(kernel.manager.provisioner.pid)])
        time.sleep(3)
        theirs = list(map(_megabytes, pairs))
    row("memory a learner, with 20 at once (MB)", ours, "Jupyter server + kernel", theirs)
    row("  the interface alone", interface)
