"""What a piece of code did with scikit-learn."""

from dataclasses import dataclass, field
from typing import Any

from tutor.method.calls import TESTS, Call, Role
from tutor.method.overlap import Overlap, Split, overlap


@dataclass
class Record:
    calls: list[Call] = field(default_factory=list)
    """Every call that returned, in the order in which they ended: a pipeline comes after its steps."""
    splits: list[Split] = field(default_factory=list)
    complete: bool = True
    """False if a long run filled the record, so that later calls are missing."""

    @property
    def fits(self) -> list[Call]:
        """The fits of transformers, models and clusterers. A pipeline or a search counts as its steps."""
        return [call for call in self.calls if call.is_fit and call.role not in {Role.PIPELINE, Role.VALIDATION}]

    @property
    def model_fits(self) -> list[Call]:
        """The fits of classifiers and regressors."""
        return [call for call in self.fits if call.role is Role.MODEL]

    @property
    def tests(self) -> list[Call]:
        """The predictions and scores of classifiers and regressors, in a pipeline or not."""
        return [call for call in self.calls if call.method in TESTS and call.role is Role.MODEL]

    @property
    def validations(self) -> list[Call]:
        """The cross-validations and searches. These are seen even where `n_jobs` hides their fits."""
        return [call for call in self.calls if call.role is Role.VALIDATION and call.is_fit]

    @property
    def held_out(self) -> list[Call]:
        """The cross-validations, and the tests on rows that the model was not fitted on.

        Predictions count as well as scores, since `(predicted == y_test).mean()` is a score that no library sees.
        Those for a decision map's grid do not, nor a handful for new cases.
        """
        unseen = [test for test in self.tests if not test.in_fold and self.overlap(test) is Overlap.NONE]
        scored = [test for test in unseen if test.scored_on is not None]
        predicted = [test for test in unseen if test.scored_on is None and not _is_grid(test)]
        enough = sum(test.rows for test in predicted) >= 5 or len({test.fit for test in predicted}) > 2
        return [*self.validations, *scored, *(predicted if enough else [])]

    @property
    def baselines(self) -> list[Call]:
        """The tests of a `DummyClassifier` or a `DummyRegressor`."""
        return [test for test in self.tests if test.name.startswith("Dummy")]

    def fitted_on(self, table: Any) -> list[Call]:
        """The fits that any row of `table` reached."""
        return [fit for fit in self.fits if (fit.rows_of(table) >= 0).any()]

    def overlap(self, test: Call) -> Overlap:
        """How a test's rows stand to those that its model was fitted on."""
        return overlap(test, self.splits)


def _is_grid(test: Call) -> bool:
    return test.fit is not None and test.rows >= max(1000, 5 * test.fit.rows)
