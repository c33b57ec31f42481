"""The text in an editor, kept in step with its file, which another editor may change too."""

from contextlib import suppress
from typing import Literal

from tutor.progress.files import UnreadableFile, Workbook, read_code
from tutor.progress.storage import write_atomically

Change = Literal["outside", "conflict"]


class Draft:
    def __init__(self, workbook: Workbook, step_id: str, starter: str, suffix: str = ".py") -> None:
        self._workbook, self._step_id, self._starter = workbook, step_id, starter
        self.path = workbook.path(step_id).with_suffix(suffix)
        self.text = self._on_disk = starter
        self.unreadable = ""
        """Why the file cannot be read, if it cannot. It is then left as it is."""

    @property
    def unsaved(self) -> bool:
        return self.text != self._on_disk

    def sync(self, *, create: bool = False) -> Change | None:
        """Save the typing, or take in an outside edit. Where both happened, the typing becomes an earlier version.

        Until it is changed, a starter has no file unless `create` asks for one, so that a lesson's update reaches it.
        """
        self.unreadable = ""
        try:
            found = read_code(self.path)
        except UnreadableFile as error:
            self.unreadable = str(error)
            raise
        except (FileNotFoundError, NotADirectoryError):  # also the instant in which an editor renames its copy
            found = None
        if found is not None and found != self._on_disk:
            change: Change = "conflict" if self.unsaved and self.text != found else "outside"
            if self.text not in (self._starter, found):
                self._workbook.keep_version(self._step_id, self.text, "before an outside edit")
            self.text = self._on_disk = found
            return change
        if self.unsaved or (create and found is None):
            text = self.text
            write_atomically(self.path, text.encode(errors="replace"))
            self._on_disk = text
        return None

    def replace(self, text: str, why: str) -> None:
        """Put other code in its place, keeping what was there."""
        if self.text != self._starter:
            self._workbook.keep_version(self._step_id, self.text, why)
        if self.unreadable:
            with suppress(OSError):
                self.path.rename(self.path.with_name(f"{self.path.stem}.{self.path.stat().st_mtime_ns}.unreadable"))
        self.text = text
