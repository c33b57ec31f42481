"""Made-up data."""

import numpy as np

from tutor.grading import Array

HOURS = np.array([5.0, 2, 1, 4, 5])
SCORE = np.array([13.0, 7, 5, 11, 12])
CLASS_SHAPES = ("linear", "moons", "circles")
CLUSTER_SHAPES = ("blobs", "circles", "moons", "streaks")


def seed_from(rng: np.random.Generator) -> int:
    """For scikit-learn's `random_state`, which does not take a generator."""
    return int(rng.integers(2**31))


def linear_data(rng: np.random.Generator, rows: int, columns: int, noise: float = 1.0) -> tuple[Array, Array]:
    """Predictors that differ in center and spread, and an outcome with an intercept and weights well away from 0."""
    X = rng.normal(rng.uniform(-2, 2, columns), rng.uniform(0.5, 2, columns), (rows, columns))
    weights = rng.uniform(1, 4, columns + 1) * rng.choice([-1, 1], columns + 1)
    return X, weights[0] + X @ weights[1:] + rng.normal(0, noise, rows)


def class_shape(name: str, rows: int = 100, seed: int = 404) -> tuple[Array, Array]:
    """Two features and two classes, in one of `CLASS_SHAPES`."""
    from sklearn import datasets

    makers = {
        "linear": lambda: datasets.make_classification(
            rows, n_features=2, n_redundant=0, n_clusters_per_class=1, class_sep=0.8, random_state=seed
        ),
        "moons": lambda: datasets.make_moons(rows, noise=0.3, random_state=seed),
        "circles": lambda: datasets.make_circles(rows, noise=0.2, factor=0.5, random_state=seed),
    }
    X, y = makers[name]()
    return X, y


def cluster_shape(name: str, rows: int = 200, seed: int = 0) -> tuple[Array, Array]:
    """Two standardized features in one of `CLUSTER_SHAPES`, and the group that each row was drawn from."""
    from sklearn import datasets

    centers = [(-9, -9), (-3, -3), (3, 3), (9, 9)]
    makers = {
        "blobs": lambda: datasets.make_blobs(rows, centers=centers, random_state=seed),
        "circles": lambda: datasets.make_circles(rows, noise=0.05, factor=0.5, random_state=seed),
        "moons": lambda: datasets.make_moons(rows, noise=0.05, random_state=seed),
    }
    X, groups = makers["blobs" if name == "streaks" else name]()
    if name == "streaks":
        X = X @ np.array([[0.6, -0.6], [-0.4, 0.8]])
    return (X - X.mean(axis=0)) / X.std(axis=0), groups
