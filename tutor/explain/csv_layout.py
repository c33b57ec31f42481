"""How a CSV file is laid out, so that a message can name the `read_csv` arguments that suit it."""

import ast
import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePath

from tutor.explain.history import source
from tutor.explain.incident import Incident
from tutor.explain.thing import name_called
from tutor.explain.values import spells_number

SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "vertical bars", ",": "commas", " ": "spaces"}
DECIMAL_COMMA = re.compile(r"\s*[-+]?\d+(\.\d{3})*,\d+\s*")
_SAMPLE_BYTES = 32_768
_SAMPLE_LINES = 60


@dataclass(frozen=True)
class Layout:
    separator: str
    title_lines: int
    header: tuple[str, ...]
    decimal_comma: bool

    @property
    def headless(self) -> bool:
        """Whether the first row looks like data: column names are seldom numbers."""
        return 2 * sum(spells_number(cell.replace(",", ".")) for cell in self.header) > len(self.header)


def separator_code(separator: str) -> str:
    return {"\t": r'"\t"', " ": r'r"\s+"'}.get(separator, f'"{separator}"')


def sniff(text: str) -> Layout | None:
    """The layout under which most lines have the same number of cells; None for a single column."""
    lines = text.splitlines()[:_SAMPLE_LINES]
    best: tuple[float, Layout | None] = (0, None)
    for separator in SEPARATORS:
        rows = [_cells(line, separator) for line in lines]
        widths = Counter(len(row) for row in reversed(rows) if row)
        width, agreeing = widths.most_common(1)[0] if widths else (0, 0)
        top = next((at for at, row in enumerate(rows) if len(row) == width and not _is_title(row)), None)
        if width < 2 or top is None or (separator == " " and best[1]):
            continue
        cells = [cell for row in rows[top + 1 :] for cell in row]
        if separator == "," and all(DECIMAL_COMMA.fullmatch(line) or spells_number(line) for line in lines[1:]) and top:
            continue  # one column of decimal commas under its name
        if separator == " " and not any(map(spells_number, cells)):
            continue  # one column of phrases
        if agreeing > best[0]:
            comma = separator != "," and any(map(DECIMAL_COMMA.fullmatch, cells))
            title_lines = top if any(rows[:top]) else 0
            best = (agreeing, Layout(separator, title_lines, tuple(cell.strip() for cell in rows[top]), comma))
    return best[1]


def _cells(line: str, separator: str) -> list[str]:
    return line.split() if separator == " " else next(csv.reader([line], delimiter=separator))


def _is_title(row: list[str]) -> bool:
    """A spreadsheet pads a title, or a blank line, with empty cells to the width of the table."""
    return not any(row[1:])


def head_bytes(path: object) -> bytes:
    if not isinstance(path, str | PurePath) or not Path(path).is_file():
        return b""
    with Path(path).open("rb") as file:
        return file.read(_SAMPLE_BYTES)


def text_read_by(it: Incident, call: ast.Call) -> str:
    """The beginning of the file, or of the `StringIO`, that a call reads."""
    given = it.thing(call.args[0] if call.args else None)
    made = source(it, given.node)
    if isinstance(made, ast.Call) and name_called(made) == "StringIO" and made.args:
        text = it.thing(made.args[0]).value
        return text if isinstance(text, str) else ""
    if type(given.value) is io.StringIO:
        return given.value.getvalue()[:_SAMPLE_BYTES]
    encoding = next((it.thing(word.value).value for word in call.keywords if word.arg == "encoding"), None)
    return head_bytes(given.value).decode(encoding if isinstance(encoding, str) else "utf-8-sig", "replace")
