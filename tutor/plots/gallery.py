"""Where `plt.show()` sends its figures. Importing this does not import matplotlib."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_viewers: list[Callable[[Figure], None]] = []


@contextmanager
def showing(viewer: Callable[[Figure], None]) -> Iterator[None]:
    _viewers.append(viewer)
    try:
        yield
    finally:
        _viewers.pop()


def show(figure: Figure) -> None:
    """Hand a figure to the current viewer and close it, as closing its window would."""
    sys.modules["matplotlib.pyplot"].close(figure)
    if _viewers:
        _viewers[-1](figure)


def show_open() -> None:
    pyplot = sys.modules.get("matplotlib.pyplot")
    for number in pyplot.get_fignums() if pyplot else ():
        show(sys.modules["matplotlib.pyplot"].figure(number))
