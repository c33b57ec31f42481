"""A program in a real pseudo-terminal, and the screen that a person would see."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import pexpect
import pyte

TUTOR = os.environ.get("TUTOR_UNDER_TEST") or str(Path(sys.executable).with_name("tutor"))
KEYS = {"enter": "\r", "tab": "\t", "backspace": "\x7f", "escape": "\x1b", "end": "\x1b[F", "home": "\x1b[H"}
KEYS |= {"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "f7": "\x1b[18~"}
PATIENCE = 60


class Terminal:
    def __init__(self, command, size, folder, **environment):
        env = os.environ | {"TERM": "xterm-256color"} | environment
        self.process = pexpect.spawn(command[0], command[1:], dimensions=size[::-1], env=env, cwd=folder)
        self.process.delaybeforesend = None
        self.screen = pyte.Screen(*size)
        self.stream = pyte.ByteStream(self.screen)
        self.received = b""

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def type(self, text):
        self.process.send(text)

    def press(self, *keys):
        self.type("".join(chr(ord(key[-1]) - 96) if key.startswith("ctrl+") else KEYS[key] for key in keys))

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        self.process.setwinsize(lines, columns)

    def read(self, seconds=0.05):
        """Whether the program is still there."""
        try:
            data = self.process.read_nonblocking(2**16, seconds)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.take(data)
        return True

    def take(self, data):
        self.received += data
        self.stream.feed(data)

    def wait_until(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            alive = self.read()
            assert (alive and time.monotonic() < deadline) or condition(), f"Never saw {what} in:\n{self.text}"

    def wait_for(self, *words):
        self.wait_until(lambda: all(word in self.text for word in words), words)

    def wait_for_exit(self):
        self.wait_until(lambda: not self.read(), "the program end")
        self.process.wait()
        return self.process.exitstatus

    def close(self):
        with suppress(pexpect.ExceptionPexpect):  # it was killed, but a busy machine takes a moment over that
            self.process.close(force=True)
