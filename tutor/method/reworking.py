"""Whether values that a learner has worked on still come from a model's predictions alone."""

from typing import Any

import numpy as np

_SAMPLE = 2000
_MOST_BINS = 10


def follows_from(values: Any, predictions: list[Any]) -> bool:
    """True of `np.exp`, rounding, a threshold, renamed classes or an average; not where true values were mixed in."""
    try:
        sources = [column for each in predictions for column in _columns(each, with_likeliest=True)]
        return all(
            any(_is_relabeling(column, source) for source in sources) or _is_blend(column, sources)
            for column in _columns(values, with_likeliest=False)
        )
    except (TypeError, ValueError):  # values that have no order, which a metric would not take either
        return False


def _columns(values: Any, *, with_likeliest: bool) -> list[Any]:
    table = np.asarray(values)
    table = table.reshape(len(table), -1)[:: 1 + len(table) // _SAMPLE]
    return [*table.T, *([table.argmax(axis=1)] if with_likeliest and table.shape[1] > 1 else [])]


def _is_relabeling(column: Any, source: Any) -> bool:
    """Equal predictions stay equal, and the others keep their order, or fall into a few unbroken bins."""
    order = np.argsort(source)
    distinct, ranks = np.unique(column[order], return_inverse=True)
    steps = np.diff(ranks)
    if steps[source[order][1:] == source[order][:-1]].any():
        return False
    is_binned = np.count_nonzero(steps) < len(distinct) <= min(_MOST_BINS, len(column) / 2)
    return bool(source.dtype.kind != "f" or is_binned or (steps >= 0).all() or (steps <= 0).all())


def _is_blend(column: Any, sources: list[Any]) -> bool:
    amounts = np.column_stack([np.ones(len(column)), *(each for each in sources if each.dtype.kind == "f")])
    if column.dtype.kind != "f" or not (np.isfinite(amounts).all() and np.isfinite(column).all()):
        return False
    weights, _, rank, _ = np.linalg.lstsq(amounts, column)
    return bool(rank < len(column) and np.allclose(amounts @ weights, column, atol=1e-6 * np.ptp(column)))
