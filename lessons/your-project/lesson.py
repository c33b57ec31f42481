import ast
import linecache
import re
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.base import is_classifier, is_regressor

from tutor.explain.csv_layout import sniff, text_read_by
from tutor.explain.incident import Incident, Stop
from tutor.explain.rules.reading import uneven_lines
from tutor.explain.text_columns import numbers_in_disguise, texts_in
from tutor.explain.thing import name_called
from tutor.explain.values import literal, literals, spells_number
from tutor.grading import Choice, Exercise, Script, Wrong, playground, require, same_table
from tutor.method import Overlap, leaks, notes
from tutor.method.rows import combine

FEWEST_ROWS = 20
MOST_CLASSES = 20
GROUPED = re.compile(r"-?\d{1,3}([.\s'])\d{3}(?:\1\d{3})*(,\d+|(?<!\.\d{3}))")
"""Such as 3.750,5 or 3 750, but not 3.750, which is an ordinary number."""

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


class Finished(Incident):
    """A script that ran to its end, in the form in which the explanations of errors can look at it."""

    def __init__(self, run):
        frame = eval("__import__('sys')._getframe()", dict(run.variables))  # they read values from a frame
        filename = frame.f_code.co_filename
        super().__init__(Exception(), filename, [Stop(frame, 1, frame)])
        self.source = "".join(linecache.getlines(run.variables["__file__"]))

    @cached_property
    def tree(self):
        return ast.parse(self.source)

    @property
    def call(self):
        return next(reversed(self.calls_of("read_csv", "read_table")), None)

    @property
    def keywords_given(self):
        return {word.arg for word in self.call.keywords} if self.call else set()

    def calls_of(self, *names):
        return [call for call in self.everywhere(ast.Call) if name_called(call) in names]

    def code(self, node):
        return ast.unparse(node)

    def thing(self, node, *otherwise):
        thing = super().thing(node, *otherwise)
        is_at_home = isinstance(thing.value, str | Path) and str(thing.value).startswith("~/")
        return replace(thing, value=Path(thing.value).expanduser()) if is_at_home else thing


def require_real_columns(script, table):
    layout = sniff(text_read_by(script, script.call)) if script.call else None
    names = [str(name).strip() for name in table.columns]
    if layout and len(layout.header) == len(names) + 1 > 2 and not layout.header[-1]:
        require(
            table.iloc[:, -1].notna().any() or "index_col" in script.keywords_given,
            "The values have slid one column to the left, because each row ends in an extra separator. "
            "Add `index_col=False` to `read_csv`.",
        )
    if layout and len(set(names) & set(layout.header) - {""}) < 2:
        # The file's layout is a guess, so the table must bear it out.
        last = layout.header[-1]
        header_is_a_row = last and last in table.head(layout.title_lines).to_csv(header=False)
        unsplit = len(names) == 1 or any(layout.separator in name for name in names if layout.separator != " ")
        if (unsplit or header_is_a_row) and (advice := uneven_lines.explain(script)):
            raise Wrong(advice)
        skip = f"The column names ended up in a row of data. They follow a title: use `skiprows={layout.title_lines}`."
        require(not header_is_a_row, skip)
    require(len(names) > 1, "`table` has only one column, but needs a target and a feature. Check `sep` in `read_csv`.")
    numbers = [name for name in table.columns if isinstance(name, str) and spells_number(name.replace(",", "."))]
    require(
        2 * len(numbers) <= len(names) or "header" in script.keywords_given,
        f"Column names such as {literals(numbers[:2] or names)} look like data. If the file has no header, add "
        "`header=None, names=[...]` to `read_csv`. If they are names, say so with `header=0`.",
    )


def require_only_data_rows(table):
    unnamed = sum(str(name).startswith("Unnamed: ") and column.notna().any() for name, column in table.items())
    require(unnamed < 2, "Several columns are `Unnamed`, so the header is a title or a heading. Skip it: `skiprows=1`.")
    units = [
        column.iloc[0]
        for _, column in table.items()
        if len(texts := texts_in(column)) > 2 and not spells_number(texts[0]) and all(map(spells_number, texts[1:]))
    ]
    if len(units) > 1 and not any(unit in ("?", "-", ".", " ") for unit in units):
        raise Wrong(f"The first row holds {literals(units)}, not data. Add `skiprows=[1]` to `read_csv`, to skip it.")
    numbers = table.select_dtypes("number").astype(float)
    for name, column in numbers.items():
        require(
            not np.isinf(column).any(),
            f'The column `{literal(name)}` holds an infinite value. Add `na_values=["inf", "-inf"]` to `read_csv`.',
        )
        require(
            not (column.nunique() > 5 and column.min() >= 0 and np.isclose(column.iloc[-1], column.iloc[:-1].sum())),
            f"The last row is a total: its `{literal(name)}` is the sum of all the others. "
            'Add `skipfooter=1, engine="python"` to `read_csv`.',
        )


def require_real_numbers(script, table):
    given = script.keywords_given
    may_be_chosen = "dtype" in given or script.calls_of("astype")
    found = []
    for name, column in table.select_dtypes(exclude=["number", "category"]).items():
        texts = texts_in(column)
        if not texts or (may_be_chosen and all(map(spells_number, texts))):
            continue
        grouped = [match for text in texts if (match := GROUPED.fullmatch(text))]
        if 2 * len(grouped) > len(texts) or (grouped and "decimal" in given):
            example, mark, decimals = grouped[0].group(0, 1, 2)
            fix = f"thousands={literal(mark)}" + ', decimal=","' * bool(decimals)
            fix += ', engine="python"' * (not mark.isascii())  # the default engine ignores a no-break space
            found.append(
                f"The column `{literal(name)}` holds text, because of the mark between the thousands in "
                f"`{literal(example)}`. Add `{fix}` to `read_csv`."
            )
        elif advice := numbers_in_disguise(script, name, column, f"table[{literal(name)}]"):
            otherwise = f' If it holds categories, add `dtype={{{literal(name)}: "category"}}` instead.'
            found.append(advice + otherwise * ("na_values" in advice))
    if found:  # 1,234 could be either kind of comma, so a column that is clear about it speaks first
        raise Wrong(max(found, key=lambda advice: "decimal=" in advice))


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
    table, script = run.value("table"), Finished(run)
    require(isinstance(table, pd.DataFrame), "`table` should be a DataFrame, as `read_csv` and `dropna` return.")
    require_real_columns(script, table)
    require_only_data_rows(table)
    require_real_numbers(script, table)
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
    script = Finished(run)
    values = [node.value for node in script.everywhere(ast.Assign) if ast.unparse(node.targets[0]) == name]
    is_typed = values and not any(isinstance(node, ast.Name) for node in ast.walk(values[-1]))
    is_picked = values and name_called(values[-1]) in ("max", "min", "sum")
    unseen = [trial for trial in ours if trial.value is None]
    require(
        unseen and not (is_typed or is_picked),
        f"`{name}` is not the held-out score of {who}. Set it to the score on the test rows, or the mean of all the "
        "folds' scores, as your code computes it.",
    )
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
    require_real_numbers(Finished(run), X)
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


def sound_baseline(run):
    behind, y = trials_behind(run, "baseline", dummy=True), target_of(run)
    is_amount = y.dtype.kind in "iuf" and y.nunique() > MOST_CLASSES
    as_classes = all(trial.tests and trial.tests[0].name == "DummyClassifier" for trial in behind)
    require(not (is_amount and as_classes), "Your target is an amount, not a class. Use `DummyRegressor`.")
    return behind


TARGET_IN_X = (
    '`X` still holds the target, in its column `"body_mass_g"`. A model would read the answer from there. '
    "Leave it out with `drop(columns=...)`."
)
baseline = Script("baseline")
baseline.judge(sound_table)
baseline.judge(sound_baseline)
baseline.slip("table.drop(columns=target)", "table", TARGET_IN_X)
baseline.slip(".mean()", "", "`baseline` should be one number. For the scores of folds, take their `.mean()`.")
baseline.slip(
    "cross_val_score(DummyRegressor(), X, y, cv=folds).mean()",
    "DummyRegressor().fit(X, y).score(X, y)",
    "`baseline` was measured on rows that the model was fitted on. Report the score on the held-out rows.",
)

honest_score = Script("honest-score")
honest_score.judge(sound_table)
OTHER_ROWS = "The baseline and the model were tested on different rows. Give both the same folds, or the same split."


@honest_score.judge
def nothing_leaks(run):
    for note in leaks(run.record) or notes(run.record):
        raise Wrong(note)
    script = Finished(run)  # the record does not see what pandas learns
    splits = script.calls_of("train_test_split", "cross_val_score", "cross_validate", "cross_val_predict")
    for call in script.calls_of("fillna") if splits else ():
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
    require(not (any(is_default) and too_high), "The two scores use different measures. Compute both in the same way.")
    models = [
        fit.estimator for fit in run.record.model_fits if not fit.name.startswith("Dummy") and fit.estimator is not None
    ]
    dummies = {test.name for test in run.record.baselines}
    for is_kind, dummy in ((is_classifier, "DummyClassifier"), (is_regressor, "DummyRegressor")):
        require(
            not (models and dummies and all(map(is_kind, models))) or dummy in dummies,
            f"One score is an accuracy and the other an R², so they cannot be compared. Your model needs a `{dummy}`.",
        )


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


@playground(tries=Choice(1, 3, 10, 30, 100), test_rows=Choice(20, 50, 200, 1000))
def best_of_many(ax, tries, test_rows):
    scores = np.random.default_rng(2).binomial(test_rows, 0.5, 100)[:tries] / test_rows
    ax.scatter(np.arange(1, tries + 1), scores, label="a try")
    ax.scatter(scores.argmax() + 1, scores.max(), color="C1", marker="x", label="the winner")
    ax.axhline(0.5, color="gray", label="true accuracy")
    ax.set(xlabel="try", ylabel="test accuracy", xlim=(-2, 102), ylim=(0.1, 0.9))
    ax.set_title(f"best of {tries}: {scores.max():.2f}")
    ax.legend()
