"""`python -m tutor.worker warm|cold FD` is the parent; `... warm|cold FD FD` is a worker that was not forked."""

import os
import socket
import sys

from tutor.worker.parent import Parent


def main() -> None:
    mode, *descriptors = sys.argv[1:]
    ends: tuple[int, ...] | None = tuple(map(int, descriptors))
    forks = sys.platform == "linux" and not os.environ.get("TUTOR_NO_FORK")
    is_parent = len(descriptors) == 1
    if mode == "warm" and (forks or not is_parent):
        from tutor.worker.warming import load_libraries

        load_libraries()
    if is_parent:
        control = socket.socket(fileno=int(descriptors[0]))
        command = None if forks else [sys.executable, "-P", "-m", "tutor.worker", mode]
        ends = Parent(control, command).serve()
    if ends is None:
        os._exit(0)  # nothing is left to save, and unloading the libraries is slow
    from tutor.worker.serving import serve

    serve(*ends, warm=mode == "warm")


main()
