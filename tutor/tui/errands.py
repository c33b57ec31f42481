"""Work that waits on a worker, done off the event loop, one piece at a time. The newest request wins."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from textual.app import App

from tutor.study.session import Study

T = TypeVar("T")


class Errands:
    def __init__(self, app: App[None], study: Study) -> None:
        self._app, self._study = app, study
        self._next: tuple[Callable[[], Any], Callable[[Any], object]] | None = None
        self._superseded = False
        self.busy = False
        self.is_first = True
        """The first errand waits for the libraries to load."""

    def submit(self, work: Callable[[], T], done: Callable[[T], object], *, urgent: bool = False) -> None:
        """An `urgent` request stops the work in hand; any other waits for it, in place of whatever was waiting."""
        self._next = work, done
        if not self.busy:
            self._start()
        elif urgent:
            self._superseded = True
            self._study.runner.stop()

    def _start(self) -> None:
        assert self._next
        (work, done), self._next = self._next, None
        self.busy, self._superseded = True, False
        future = asyncio.get_running_loop().run_in_executor(None, work)
        future.add_done_callback(lambda _: self._app.call_later(self._finish, future, done))

    def _finish(self, future: asyncio.Future[Any], done: Callable[[Any], object]) -> None:
        wanted, self.busy = not self._superseded, False
        self.is_first &= not wanted
        if self._next:  # first, so that the worker computes while this result is drawn
            self._start()
        if wanted:
            done(future.result())
