import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from tutor import kit


def test_importing_the_kit_loads_no_heavy_library():
    code = "import sys, tutor.kit; print(*{'sklearn', 'pandas', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []


@pytest.mark.parametrize("seed", range(3))
def test_the_arithmetic_agrees_with_scikit_learn(seed):
    X, y = kit.linear_data(np.random.default_rng(seed), 30, 3)
    assert np.allclose(kit.standardized(X), StandardScaler().fit_transform(X))
    assert np.allclose(kit.standardized(X, like=X[:9]), StandardScaler().fit(X[:9]).transform(X))
    model, weights = LinearRegression().fit(X, y), kit.best_weights(X, y)
    assert np.allclose(weights, [model.intercept_, *model.coef_])
    assert np.isclose(2 * kit.loss(X, y, weights), (1 - model.score(X, y)) * y.var())


def test_uncorrelated_columns_are_exactly_so():
    Z = kit.uncorrelated_columns(np.random.default_rng(0), 20, 5)
    assert np.allclose(Z.mean(axis=0), 0)
    assert np.allclose(np.cov(Z.T, ddof=0), np.eye(5))


def test_a_maps_title_tells_the_training_score_from_the_held_out_one():
    train, held_out = kit.split_shape("moons")
    model, ax = DecisionTreeClassifier(random_state=0).fit(*train), Figure().add_subplot()
    kit.map_with_both_scores(ax, model.predict, train, held_out, "validation")
    assert ax.get_title() == f"training 1.00, validation {model.score(*held_out):.2f}"
