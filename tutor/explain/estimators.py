"""The parts of a failing scikit-learn call: the model, the features and the target."""

from typing import Any

import numpy as np

from tutor.explain.incident import Incident
from tutor.explain.thing import Thing, first
from tutor.explain.values import UNKNOWN, descends, is_a, numbers_in


def is_model(value: Any) -> bool:
    return is_a(value, "BaseEstimator")


def is_model_class(value: Any) -> bool:
    return descends(value, "BaseEstimator")


def last_step(model: Any) -> Any:
    """The model inside a pipeline or a search."""
    if is_a(model, "Pipeline"):
        return last_step(model.steps[-1][1])
    return last_step(model.estimator) if is_a(model, "BaseSearchCV") else model


def is_fitted(model: Any) -> bool:
    model = last_step(model) if is_a(model, "Pipeline") else model
    return any(name.endswith("_") and not name.startswith("_") for name in vars(model))


def is_continuous(values: Any) -> bool:
    numbers = numbers_in(values)
    return bool(np.any(numbers[np.isfinite(numbers)] % 1))


def model(it: Incident) -> Thing:
    """The model whose method failed, or that was handed to a function such as `cross_val_score`."""
    return first([it.owner, it.arg(0, "estimator")], is_model)


def acting_model(it: Incident) -> Any:
    """The innermost model at work, such as one step of a pipeline."""
    selves = [frame.f_locals.get("self", UNKNOWN) for frame in it.library]
    acting = next(filter(is_model, reversed(selves)), model(it).value)
    return last_step(acting) if is_a(acting, "BaseSearchCV") or "fits failed" in it.message else acting


def features(it: Incident) -> Thing:
    return it.arg(_leading_models(it), "X", "y_true")


def target(it: Incident) -> Thing:
    return it.arg(_leading_models(it) + 1, "y", "y_pred", "y_score", "labels")


def _leading_models(it: Incident) -> int:
    return int(bool(it.args) and is_model(it.args[0].value))
