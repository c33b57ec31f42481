"""One learner's record in one course, kept up even while the disk refuses it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tutor.progress.draft import Change, Draft
from tutor.progress.files import UnreadableFile, Workbook
from tutor.progress.journal import Event, Journal, Kind, NewerJournal
from tutor.progress.state import Progress


class Learner:
    def __init__(self, folder: Path) -> None:
        self.workbook = Workbook(folder)
        self._journal = Journal(self.workbook.journal)
        self._lock = threading.RLock()
        self._drafts: dict[str, Draft] = {}
        self._troubles: dict[object, str] = {}
        self.events = self._journal.read_new()
        """All that is in the journal on disk."""
        self.progress = Progress(self.events)
        self._ahead_of_disk = False

    @property
    def trouble(self) -> str:
        """Why something is not saved; empty when all is well."""
        return next(iter(self._troubles.values()), "")

    def record(self, kind: Kind, step: str, *, ok: bool = False, text: str = "", seed: int | None = None) -> None:
        with self._lock:
            self._journal.unsaved.append(Event(kind, step, round(time.time(), 1), ok, text, seed))
            self.catch_up()

    def catch_up(self) -> None:
        """Write what is waiting, and take in what another tutor has written."""
        with self._lock:
            with self.trying("versions"):
                self.workbook.flush()
            new = []
            with self.trying("journal"):
                new += self._journal.read_new()  # first, so that a newer version's journal is never added to
                self._journal.flush()
                new += self._journal.read_new()
            self.events += new
            if self._journal.unsaved or self._ahead_of_disk:
                self.progress = Progress([*self.events, *self._journal.unsaved])
            else:
                self.progress.add(new)
            self._ahead_of_disk = bool(self._journal.unsaved)

    def draft(self, step_id: str, starter: str, suffix: str) -> Draft:
        """One that could not be saved is kept, so that leaving its step loses nothing."""
        with self._lock:
            if not (step_id in self._drafts and self._drafts[step_id].unsaved):
                self._troubles.pop(self._drafts.get(step_id), None)
                self._drafts[step_id] = Draft(self.workbook, step_id, starter, suffix)
            self.sync(self._drafts[step_id])
            return self._drafts[step_id]

    def sync(self, draft: Draft, *, create: bool = False) -> Change | None:
        with self._lock, self.trying(draft):
            return draft.sync(create=create)
        return None

    def unsaved_drafts(self) -> list[Draft]:
        return [draft for draft in self._drafts.values() if draft.unsaved]

    def save_all(self) -> None:
        with self._lock:
            for draft in self._drafts.values():
                if draft.unsaved or draft in self._troubles:
                    self.sync(draft)
            self.catch_up()

    @contextmanager
    def trying(self, what: object) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._troubles[what] = f"Cannot save in {self.workbook.folder}: {error.strerror}."
        except (UnreadableFile, NewerJournal) as error:
            self._troubles[what] = str(error)
        else:
            self._troubles.pop(what, None)
