"""Data and pictures that several lessons' Python files share."""

from tutor.kit.pictures import decision_map, line_and_residuals, predicted_against_true, scatter_groups
from tutor.kit.shapes import (
    CLASS_SHAPES,
    CLUSTER_SHAPES,
    HOURS,
    SCORE,
    class_shape,
    cluster_shape,
    linear_data,
    seed_from,
)

__all__ = [
    "CLASS_SHAPES",
    "CLUSTER_SHAPES",
    "HOURS",
    "SCORE",
    "class_shape",
    "cluster_shape",
    "decision_map",
    "line_and_residuals",
    "linear_data",
    "predicted_against_true",
    "scatter_groups",
    "seed_from",
]
