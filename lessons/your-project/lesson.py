import ast
import linecache
from dataclasses import dataclass
from functools import cache, partial
from inspect import ismodule
from math import inf
from numbers import Real

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.base import is_classifier, is_regressor

from tutor.explain.loaded_table import misread
from tutor.explain.thing import name_called
from tutor.explain.values import literal, literals
from tutor.grading import Choice, Exercise, Script, Wrong, playground, require, same_table
from tutor.method import Overlap, leaks, notes
from tutor.method.rows import combine

FEWEST_ROWS = 20
MOST_CLASSES = 20
ARITHMETIC = ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop

rescue = Exercise("rescue", same=same_table)
rescue.slip("skiprows=2", "skiprows=3", "The header was skipped along with the title. Skip 2 lines only.")
rescue.slip(' decimal=",",', "", 'Numbers such as `7,5` are still text, because of their commas. Add `decimal=","`.')
rescue.slip(', na_values=["?"]', "", 'One `?` turns its whole column into text. Add `na_values=["?"]`.')
rescue.slip("decimal=", "thousands=", '`thousands=","` reads `7,5` as 75. These are decimal commas: `decimal=","`.')
rescue.slip("\n    )", "\n    ).dropna()", "The rows with a missing value are gone. Keep them, with NaN in the hole.")


@rescue.cases
def exports(rng):
    yield "Sleep study\nExported on Monday\nname;sleep;errors\nAna;7,5;3\nBen;?;4\nCaro;6,0;?\nDev;8,5;1\n"
    rows = pd.DataFrame(rng.uniform(1, 99, (8, 3)).round(2), columns=["dose", "before", "after"])
    rows.iloc[rng.integers(8), 1] = np.nan
    yield "Trial\nSecond site\n" + rows.to_csv(sep=";", decimal=",", na_rep="?", index=False)


@rescue.judge
def split_into_columns(call, text):
    require(isinstance(call.result, pd.DataFrame), "Return the DataFrame that `read_csv` gives.")
    titled = any(line.startswith(str(name)) for line in text.splitlines()[:2] for name in call.result.columns)
    require(not titled, "A line of the title has become the header. Skip both with `skiprows=2`.")
    require(call.result.shape[1] > 1, 'There is only one column, because semicolons separate the cells. Add `sep=";"`.')


def require_well_read(run, table, whole):
    if advice := misread(table, run.variables, whole=whole):
        raise Wrong(advice)


def require_usable_target(y):
    require(len(y) >= FEWEST_ROWS, f"Too few rows are left to hold some out: {len(y)}. Use {FEWEST_ROWS} or more.")
    require(
        y.notna().all(),
        f"The target has empty cells ({y.isna().sum()} of {len(y)}), which `read_csv` reads as NaN. Those rows can "
        "neither teach nor test. Drop them with `table = table.dropna(subset=target)`.",
    )
    require(y.nunique() > 1, "The target is the same in every row, so there is nothing to predict. Choose another.")
    require(
        y.dtype.kind in "iuf" or y.nunique() <= len(y) / 2,
        "The target is text that is different in most rows, like a name. Choose a number, or a class that recurs.",
    )


first_look = Script("first-look")
first_look.slip(
    'penguins.csv")',
    'penguins.csv", sep=";")\ntable["body_mass_g"] = 0',
    "The file was not split into its real columns, because its values are separated by commas, not semicolons. "
    'Add `sep=","` to `read_csv` on line 4.',
)
first_look.slip(
    "table = table.dropna",
    "table.dropna",
    "The target has empty cells (2 of 344), which `read_csv` reads as NaN. Those rows can "
    "neither teach nor test. Drop them with `table = table.dropna(subset=target)`.",
)
HOLES = "`holes` should count the missing values in each column of `table` as it is now: `table.isna().sum()`."
first_look.slip("isna().sum()", "count()", HOLES)


@first_look.judge
def loaded_as_meant(run):
    table = run.value("table")
    require(isinstance(table, pd.DataFrame), "`table` should be a DataFrame, as `read_csv` and `dropna` return.")
    require_well_read(run, table, whole=True)
    require(table.shape[1] > 1, "`table` has only one column, but needs a target and a feature. Check `sep`.")
    target = run.value("target")
    is_name = isinstance(target, str | int) and target in table.columns
    require(is_name, f"`target` should be the name of one column, such as {literals(list(table.columns[:3]))}.")
    require_usable_target(table[target])
    require(same_table(table.isna().sum(), run.value("holes")), HOLES)


@dataclass(frozen=True)
class Trial:
    """A test on held-out rows, or the tests of a set of folds."""

    tests: list

    @property
    def value(self):
        """None where a metric or the learner's own arithmetic did the scoring, which the record does not keep."""
        scores = [test.score for test in self.tests]
        return np.mean(scores) if scores and None not in scores else None

    def is_of(self, dummy):
        return all(test.name.startswith("Dummy") == dummy for test in self.tests)

    def same_rows(self, other):
        both = self.tests, other.tests
        if not all(both):  # `n_jobs` hides the folds
            return True
        if all(test.targets for tests in both for test in tests):
            return np.array_equal(*(np.sort(np.concatenate([test.targets.keys for test in tests])) for tests in both))
        return sum(test.rows for test in self.tests) == sum(test.rows for test in other.tests)


def trials(record):
    outermost = [call for call in record.validations if call.name.islower() and not call.via]
    for validation in outermost:
        leaves = [leaf for step in validation.steps if not step.is_fit for leaf in step.leaves()]
        yield Trial([leaf for leaf in leaves if leaf in record.tests and record.overlap(leaf) is not Overlap.SAME])
    tests = [call for call in record.held_out if call not in record.validations]
    yield from (Trial([test]) for test in tests)
    for place in {(test.line, test.name) for test in tests}:  # folds written as a loop
        yield Trial([test for test in tests if (test.line, test.name) == place])


def is_about(reported, value):
    """Equal, or rounded to two or more decimals."""
    return value is not None and any(abs(reported - round(value, digits)) < 1e-9 for digits in (2, 3, 4, 5, 6, 12))


def training_scores(record, X, y):
    """What the usual measures give on the rows that each model was fitted on."""
    for test in record.tests:
        if test.in_fold or record.overlap(test) is Overlap.NONE:
            continue
        yield test.score
        whole = [test, *test.enclosing][-1]
        rows = whole.rows_of(X)
        if test.method == "predict" and not whole.transformed and rows.min() >= 0 and whole.estimator is not None:
            part = X.iloc[rows] if hasattr(X, "iloc") else X[rows]
            pair = y.iloc[rows], whole.estimator.predict(part)
            if is_classifier(whole.estimator):
                yield from (metrics.accuracy_score(*pair), metrics.balanced_accuracy_score(*pair))
            else:
                squared = metrics.mean_squared_error(*pair)
                yield from (metrics.r2_score(*pair), metrics.mean_absolute_error(*pair), squared, squared**0.5)


parse = cache(ast.parse)


def nodes_of(run, *kinds):
    """The script's nodes of these kinds, in the order written."""
    tree = parse("".join(linecache.getlines(run.variables["__file__"])))
    return sorted((node for node in ast.walk(tree) if isinstance(node, kinds)), key=lambda node: node.lineno)


def origin(run, node):
    """The expression that last set a name, or that the learner's own function returns. Else `node` itself."""
    if isinstance(node, ast.Call):
        own = [one for one in nodes_of(run, ast.FunctionDef) if one.name == ast.unparse(node.func)]
        last = own[-1].body[-1] if own and own[-1].end_lineno < node.lineno else None
        return origin(run, last.value) if isinstance(last, ast.Return) else node
    for made in reversed(nodes_of(run, ast.Assign, ast.AugAssign)) if isinstance(node, ast.Name) else ():
        target = made.targets[0] if isinstance(made, ast.Assign) else made.target
        names = [ast.unparse(item) for item in getattr(target, "elts", [target])]
        if made.end_lineno < node.lineno and node.id in names:
            if isinstance(made, ast.AugAssign):
                return ast.copy_location(ast.BinOp(target, made.op, made.value), made)
            values = getattr(made.value, "elts", []) if len(names) > 1 else [made.value]
            return origin(run, values[names.index(node.id)]) if len(values) == len(names) else node
    return node


def measure_of(run, node):
    """The measure that an expression computes, such as "r2", or "" for the learner's own formula.

    The record keeps what `score` returns but not what a metric does, so a metric's result is followed through the
    code instead. Anything done to it that makes it no measure at all is refused.
    """
    node = origin(run, node)
    called = name_called(node)
    if isinstance(node, ast.UnaryOp):
        return without_sign(run, node, node.operand)
    if isinstance(node, ast.BinOp):
        return after_arithmetic(run, node)
    if called in ("float", "item", "round", "mean", "abs", "sqrt"):
        if called == "abs":
            return without_sign(run, node, operand(run, node))
        measure = measure_of(run, operand(run, node))
        return f"root_{measure}" if measure and called == "sqrt" else measure
    require(called not in ("max", "min", "maximum", "minimum", "clip"), altered(node))
    if called in ("sum", "median"):  # of the rows' errors is a measure, but not of the folds' scores
        inner = origin(run, operand(run, node))
        require(not (is_scored(run, inner) or isinstance(inner, ast.List)), altered(node))
    if called in ("score", "cross_val_score"):
        scoring = next((origin(run, word.value) for word in node.keywords if word.arg == "scoring"), ast.Constant(None))
        default = "r2" if any(fit.name == "DummyRegressor" for fit in run.record.model_fits) else "accuracy"
        return scoring.value or default if isinstance(scoring, ast.Constant) else ""
    if called == "r2_score" and node.args:
        require(
            name_called(origin(run, node.args[0])) not in ("predict", "cross_val_predict"),
            f"Line {node.lineno} gives `r2_score` the predictions first, which changes R². The true values go first.",
        )
    return called.removesuffix("_score") if called in metrics.__all__ else ""


def operand(run, call):
    """`scores`, in `scores.mean()` as in `np.mean(scores)` or `round(scores, 2)`."""
    is_method = isinstance(call.func, ast.Attribute) and not ismodule(run.variables.get(ast.unparse(call.func.value)))
    return call.func.value if is_method else [*call.args, *(word.value for word in call.keywords)][0]


def altered(node):
    return (
        f"Line {node.lineno} changes a score after it was measured, so it is no longer the held-out score. "
        "Report the measure as it comes, or its mean over all the folds."
    )


def without_sign(run, node, inner):
    measure = measure_of(run, inner)
    require(not measure or "neg_" in measure or "error" in measure, altered(node))
    return measure.replace("neg_", "")


def after_arithmetic(run, node):
    """A root, a percentage, an error rate and a mean written out are measures still. A bonus is not."""
    sides = node.left, node.right
    left, right = map(partial(constant, run), sides)
    if left is None and right is None:
        is_mixed = isinstance(node.op, ast.Add | ast.Sub) and any(is_scored(run, side) for side in sides)
        require(not is_mixed, altered(node))
        return ""
    inner, number = (node.left, right) if left is None else (node.right, left)
    divisor = {ast.Div: right, ast.Mult: number and round(1 / number, 9)}.get(type(node.op))
    is_mean = divisor and divisor % 1 == 0 and divisor > 1 and not is_scored(run, inner)
    if is_mean or (isinstance(node.op, ast.Add) and number == 0):  # a total that starts from 0
        return ""
    if isinstance(node.op, ast.Mult) and number == -1:
        return without_sign(run, node, inner)
    forms = {(ast.Pow, 0.5): "root_{}", (ast.Pow, 2): "", (ast.Mult, 100): "100 * {}", (ast.Sub, 1): "1 - {}"}
    form = forms.get((type(node.op), number))
    require(form is not None and not (isinstance(node.op, ast.Sub) and left is None), altered(node))
    measure = measure_of(run, inner)
    return form.format(measure) if measure else ""


def is_scored(run, node):
    """Whether a library's score comes out here, itself or as a mean."""
    node = origin(run, node)
    if name_called(node) in ("mean", "float"):
        return is_scored(run, operand(run, node))
    return name_called(node) in ("score", "cross_val_score", *metrics.__all__)


def constant(run, node):
    """The number that an expression is, however it is written. None if it depends on data."""
    node = origin(run, node)
    is_typed = all(isinstance(part, ARITHMETIC) for part in ast.walk(node))
    return eval(ast.unparse(node), {}) if is_typed else None


def at_the_end(name):
    return ast.Name(name, lineno=inf)


def trials_behind(run, name, dummy):
    """The held-out trials that the number called `name` may have come from."""
    record, reported = run.record, run.value(name)
    require(
        isinstance(reported, Real), f"`{name}` should be one number. For the scores of folds, take their `.mean()`."
    )
    require(np.isfinite(reported), f"`{name}` is NaN, so a fold failed or had too few rows. Read the warning.")
    ours = [trial for trial in trials(record) if trial.is_of(dummy)]
    if exact := [trial for trial in ours if is_about(reported, trial.value)]:
        return exact
    require(
        not any(is_about(reported, value) for value in training_scores(record, run.value("X"), target_of(run))),
        f"`{name}` was measured on rows that the model was fitted on. Report the score on the held-out rows.",
    )
    require(
        dummy
        or not any(is_about(reported, getattr(call.estimator, "best_score_", None)) for call in record.validations),
        "`score` is the search's `best_score_`. The folds that chose the winner flatter it. "
        "Score the search on rows that it has not seen, or give it to `cross_val_score`.",
    )
    who = "a `DummyRegressor` or `DummyClassifier`" if dummy else "your model"
    require(ours, f"No held-out rows were given to {who}. Use `cross_val_score`, or split, `fit` and `score`.")
    is_typed = not any(isinstance(node, ast.Name) for node in ast.walk(origin(run, at_the_end(name))))
    unseen = [trial for trial in ours if trial.value is None]
    require(
        unseen and not is_typed,
        f"`{name}` is not the held-out score of {who}. Set it to the score on the test rows, or the mean of all the "
        "folds' scores, as your code computes it.",
    )
    measure_of(run, at_the_end(name))
    return unseen


def target_of(run):
    y = run.value("y")
    y = y.squeeze(axis=1) if isinstance(y, pd.DataFrame) else y
    require(np.ndim(y) == 1 or np.shape(y)[1:] == (1,), "`y` should be one column: `table[target]`.")
    return y if isinstance(y, pd.Series) else pd.Series(np.ravel(y))


def repeats(column, y):
    """Whether a feature is the target in other units, or under other labels."""
    if y.nunique() <= MOST_CLASSES:
        is_indicator = str(column.name).startswith(f"{y.name}_") and column.groupby(y.to_numpy()).nunique().max() == 1
        return is_indicator or np.array_equal(pd.factorize(column)[0], pd.factorize(y)[0])
    return column.dtype.kind in "iuf" and y.dtype.kind in "iuf" and abs(np.corrcoef(column, y)[0, 1]) > 1 - 1e-9


def sound_table(run):
    X, y = run.value("X"), target_of(run)
    require(np.ndim(X) == 2, '`X` should be a table with a column for each feature, such as `table[["a", "b"]]`.')
    X = pd.DataFrame(X)
    require(len(X) == len(y), "`X` and `y` differ in length. Drop rows from `table` first, then take both from it.")
    require_well_read(run, X, whole=False)
    require_usable_target(y)
    for name, column in X.items():
        require(
            name != y.name and not repeats(column, y),
            f"`X` still holds the target, in its column `{literal(name)}`. A model would read the answer from there. "
            "Leave it out with `drop(columns=...)`.",
        )
    for fit in run.record.model_fits[:10]:
        cells = fit.given.cells if fit.targets and fit.given.cells is not None else np.empty((0, 0))
        has_target = any(np.array_equal(combine(column[:, None]), fit.targets.keys) for column in cells.T)
        require(not has_target, f"The rows fitted on line {fit.line} hold the target itself. Fit on `X`, without it.")


NOT_A_CLASS = "Your target is an amount, not a class. Use `DummyRegressor`."


def sound_baseline(run):
    y, dummies = target_of(run), {fit.name for fit in run.record.model_fits if fit.name.startswith("Dummy")}
    is_amount = y.dtype.kind in "iuf" and y.nunique() > MOST_CLASSES
    require(not (is_amount and dummies == {"DummyClassifier"}), NOT_A_CLASS)
    return trials_behind(run, "baseline", dummy=True)


TARGET_IN_X = (
    '`X` still holds the target, in its column `"body_mass_g"`. A model would read the answer from there. '
    "Leave it out with `drop(columns=...)`."
)
baseline = Script("baseline")
baseline.judge(sound_table)
baseline.judge(sound_baseline)
baseline.slip("table.drop(columns=target)", "table", TARGET_IN_X)
baseline.slip("DummyRegressor", "DummyClassifier", NOT_A_CLASS)
baseline.slip(".mean()", "", "`baseline` should be one number. For the scores of folds, take their `.mean()`.")
baseline.slip(
    "cross_val_score(DummyRegressor(), X, y, cv=folds).mean()",
    "DummyRegressor().fit(X, y).score(X, y)",
    "`baseline` was measured on rows that the model was fitted on. Report the score on the held-out rows.",
)

honest_score = Script("honest-score")
honest_score.judge(sound_table)
OTHER_ROWS = "The baseline and the model were tested on different rows. Give both the same folds, or the same split."
OTHER_MEASURES = "The two scores use different measures. Compute both in the same way."


@honest_score.judge
def nothing_leaks(run):
    for note in leaks(run.record) or notes(run.record):
        raise Wrong(note)
    calls = nodes_of(run, ast.Call)  # the record does not see what pandas learns
    splits = [call for call in calls if name_called(call).startswith(("train_test_split", "cross_val"))]
    for call in (call for call in calls if splits and name_called(call) == "fillna"):
        require(
            call.lineno > splits[0].lineno or not {"mean", "median", "mode"} & set(map(name_called, ast.walk(call))),
            f"Line {call.lineno} fills holes with an average of all the rows, held-out ones included. That is a leak. "
            "Leave the holes to a `SimpleImputer` in the pipeline.",
        )


@honest_score.judge
def compared_fairly(run):
    scores, baselines = trials_behind(run, "score", dummy=False), sound_baseline(run)
    require(any(score.same_rows(dummy) for score in scores for dummy in baselines), OTHER_ROWS)
    # `score` gives at most 1, and a constant guess has an R² of at most 0.
    is_default = scores[0].value is not None, baselines[0].value is not None
    is_regression = any(test.name == "DummyRegressor" for test in baselines[0].tests)
    too_high = run.value("score") > 1 or run.value("baseline") > (1e-9 if is_regression else 1)
    require(not (any(is_default) and too_high), OTHER_MEASURES)
    models = [
        fit.estimator for fit in run.record.model_fits if not fit.name.startswith("Dummy") and fit.estimator is not None
    ]
    dummies = {test.name for test in run.record.baselines}
    for is_kind, dummy in ((is_classifier, "DummyClassifier"), (is_regressor, "DummyRegressor")):
        require(
            not (models and dummies and all(map(is_kind, models))) or dummy in dummies,
            f"One score is an accuracy and the other an R², so they cannot be compared. Your model needs a `{dummy}`.",
        )
    if not all(is_default):
        measures = {measure_of(run, at_the_end(name)) for name in ("score", "baseline")}
        require(len(measures - {""}) < 2, OTHER_MEASURES)


honest_score.equivalent("KFold(5", "Any number of folds is sound.")
honest_score.slip("table.drop(columns=target)", "table", TARGET_IN_X)
honest_score.slip(
    "(model, X, y, cv=folds).mean()",
    "(model, X, y, cv=folds).max()",
    "`score` is not the held-out score of your model. Set it to the score on the test rows, or the mean of all the "
    "folds' scores, as your code computes it.",
)
honest_score.slip(
    "score = cross_val_score(model, X, y, cv=folds).mean()",
    "score = model.fit(X, y).score(X, y)",
    "`score` was measured on rows that the model was fitted on. Report the score on the held-out rows.",
)
honest_score.slip(
    "cross_val_score(DummyRegressor(), X, y, cv=folds).mean()",
    "DummyRegressor().fit(X[:250], y[:250]).score(X[250:], y[250:])",
    OTHER_ROWS,
)
honest_score.slip(
    "(model, X, y, cv=folds).mean()",
    '(model, X, y, cv=folds, scoring="r2").mean() + 0.1',
    "Line 26 changes a score after it was measured, so it is no longer the held-out score. "
    "Report the measure as it comes, or its mean over all the folds.",
)
honest_score.slip(
    "(model, X, y, cv=folds)", '(model, X, y, cv=folds, scoring="neg_mean_absolute_error")', OTHER_MEASURES
)


@playground(tries=Choice(1, 3, 10, 30, 100), test_rows=Choice(20, 50, 200, 1000))
def best_of_many(ax, tries, test_rows):
    scores = np.random.default_rng(2).binomial(test_rows, 0.5, 100)[:tries] / test_rows
    ax.scatter(np.arange(1, tries + 1), scores, label="a try")
    ax.scatter(scores.argmax() + 1, scores.max(), color="C1", marker="x", label="the winner")
    ax.axhline(0.5, color="gray", label="true accuracy")
    ax.set(xlabel="try", ylabel="test accuracy", xlim=(-2, 102), ylim=(0.1, 0.9))
    ax.set_title(f"best of {tries}: {scores.max():.2f}")
    ax.legend()
