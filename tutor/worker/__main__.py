"""`python -m tutor.worker warm|cold FD` is the parent; `... warm|cold FD FD` is a worker that was not forked."""

import gc
import os
import resource
import select
import socket
import sys

from tutor.worker import fonts
from tutor.worker.parent import Parent


def main() -> None:
    gc.set_threshold(20_000)  # imports make many objects and little garbage
    mode, *descriptors = sys.argv[1:]
    ends: tuple[int, ...] | None = tuple(map(int, descriptors))
    forks = sys.platform == "linux" and not os.environ.get("TUTOR_NO_FORK")
    is_parent = len(descriptors) == 1
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash must not fill the learner's quota
    borrowed = fonts.find_room() if is_parent else None
    if mode == "warm" and (forks or not is_parent):
        from tutor.worker.warming import load_libraries

        hang_up = select.poll()
        hang_up.register(int(descriptors[0]), select.POLLHUP)
        load_libraries(given_up=lambda: bool(hang_up.poll(0)))
    if is_parent:
        control = socket.socket(fileno=int(descriptors[0]))
        command = None if forks else [sys.executable, "-P", "-m", "tutor.worker", mode]
        ends = Parent(control, command).serve()
    if ends is None:
        if borrowed:
            import shutil

            shutil.rmtree(borrowed, ignore_errors=True)
        os._exit(0)  # nothing is left to save, and unloading the libraries is slow
    from tutor.worker.serving import serve

    serve(*ends, warm=mode == "warm")


main()
