"""Paying for imports and first calls before a learner is waiting."""

import gc
import importlib
import io
from collections.abc import Callable
from contextlib import suppress

_SCIKIT_LEARN = (
    "cluster compose datasets decomposition dummy ensemble impute inspection linear_model metrics model_selection "
    "naive_bayes neighbors neural_network pipeline preprocessing semi_supervised svm tree feature_extraction.text"
)


def load_libraries(given_up: Callable[[], bool]) -> None:
    # A broken library is reported by the run that imports it, where the learner can see the error.
    with suppress(Exception):
        first = (
            "tutor.worker.serving",
            "tutor.worker.checking",
            "tutor.explain",
            "tutor.kit",
            "pandas",
            "contourpy",
            "scipy.cluster.hierarchy",
        )
        for name in (*first, *(f"sklearn.{name}" for name in _SCIKIT_LEARN.split())):
            if given_up():
                return
            importlib.import_module(name)
        from tutor.method import install_recorder

        install_recorder()
        _fit_something()
        draw_something()
    gc.collect()
    gc.freeze()  # the collector would otherwise write to, and so copy, every page that workers share


def draw_something() -> None:
    import matplotlib.pyplot as plt

    from tutor.plots.capture import capture

    figure, ax = plt.subplots()
    ax.scatter([0, 1], [0, 1], label="points")
    ax.plot([0, 1], [1, 0], label="line")
    ax.legend()
    capture(figure)
    plt.close(figure)


def _fit_something() -> None:
    """scikit-learn puts off some slow imports until it first meets a DataFrame."""
    import pandas as pd
    from sklearn.cluster import KMeans
    from sklearn.linear_model import LinearRegression
    from sklearn.neighbors import KNeighborsClassifier

    table = pd.read_csv(io.StringIO("x,y,name\n0.5,0,a\n1.5,1,b\n2.5,1,b\n")).dropna()
    repr(table.groupby("name").mean())
    for model in (LinearRegression(), KNeighborsClassifier(1), KMeans(1)):
        model.fit(table[["x"]], table["y"]).score(table[["x"]], table["y"])
