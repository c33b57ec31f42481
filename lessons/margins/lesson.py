from functools import cache

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from tutor.grading import SCIKIT_LEARN, Choice, Exercise, Knob, playground, require
from tutor.kit import (
    CLASS_SHAPES,
    class_shape,
    complete_penguins,
    decision_map,
    map_with_both_scores,
    scatter_groups,
    seed_from,
    split_shape,
    standardized,
)

CLASSIFIERS = {
    "logistic": LogisticRegression,
    "neighbors": KNeighborsClassifier,
    "tree": lambda: DecisionTreeClassifier(random_state=0),
    "forest": lambda: RandomForestClassifier(30, random_state=0),
    "naive Bayes": GaussianNB,
    "network": lambda: MLPClassifier([8], activation="tanh", solver="lbfgs", alpha=0.1, max_iter=1000, random_state=0),
    "linear SVM": lambda: SVC(kernel="linear"),
    "RBF SVM": SVC,
}


@cache
def adelies_and(other, *features):
    """Standardized features of two species, and 1 for each bird of the `other`."""
    birds = complete_penguins()
    birds = birds[birds["species"].isin(["Adelie", other])]
    return standardized(birds[list(features)].to_numpy()), (birds["species"] == other).to_numpy(int)


def separable_birds():
    return adelies_and("Gentoo", "bill_depth_mm", "body_mass_g")


def street(ax, X, y, w, b, half_width, names=()):
    """The rows, a straight boundary, and a curb on each side of it."""
    scatter_groups(ax, X, y, names=names)
    length = np.linalg.norm(w)
    across = w / length
    middle = -b / length * across + np.outer(np.linspace(-8, 8, 161), [-across[1], across[0]])
    ax.plot(*middle.T, color="C2", label="boundary")
    if half_width > 0:
        ax.plot(*(middle + half_width * across).T, color="gray", label="margin")
        ax.plot(*(middle - half_width * across).T, color="gray")
    low, high = X.min(axis=0) - 0.3, X.max(axis=0) + 0.3
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    ax.legend()


@playground(slope=Knob(0, 3, step=0.1, start=0.4), height=Knob(-1, 1, step=0.05, start=0))
def widen_the_street(ax, slope, height):
    X, y = separable_birds()
    w = np.array([-slope, 1])
    room = ((2 * y - 1) * (X @ w - height)).min() / np.linalg.norm(w)
    street(ax, X, y, w, -height, room, names=("Adelie", "Gentoo"))
    ax.set(xlabel="bill depth", ylabel="body mass", title=f"margin {room:.2f}")


margin = Exercise("margin")
margin.slip(" / np.linalg.norm(w)", "", "Those are scores, which grow with `w`. Divide by its length to get distances.")
margin.slip("(sides * distances)", "abs(distances)", "A row on the wrong side must count as negative. Use `sides`.")
margin.slip("(sides * distances)", "distances", "Class 0 counts as negative on its own side. Multiply by `sides`.")
margin.slip(".min()", ".mean()", "That is the mean distance. The margin is set by the closest row: take the smallest.")
margin.slip("w + b)", "w)", "`b` is left out, so your boundary passes through zero. Add it before you divide.")
margin.slip(
    "(X @ w + b) / np.linalg.norm(w)",
    "X @ w + b / np.linalg.norm(w)",
    "Only `b` is divided by the length. Put parentheses around `X @ w + b`.",
)
margin.slip("np.linalg.norm(w)", "len(w)", "`len(w)` counts the weights. Their length is `np.linalg.norm(w)`.")
margin.slip("np.linalg.norm(w)", "(w @ w)", "You divide by the sum of the squared weights. The length is its root.")


@margin.cases
def boundaries(rng):
    yield *separable_birds(), np.array([-2.0, 2.0]), -0.8
    yield np.array([[0.0, 0], [3, 4]]), np.array([0, 1]), np.array([3.0, 4]), -10.0
    for columns in (1, 2, 4):
        X, w, b = rng.normal(0, 2, (30, columns)), rng.uniform(1.5, 3, columns), rng.uniform(0.5, 2)
        y = (X @ w + b > 0).astype(int)
        yield X, y, w, b
        yield X, 1 - y, w, b


@margin.picture
def their_street(ax, X, y, w, b, result):
    if X.shape[1] == 2:
        street(ax, X, y, w, b, result)
        ax.set(xlabel="feature 0", ylabel="feature 1", title=f"your margin: {result:.2f}")


@playground(C=Choice(0.01, 0.03, 0.1, 1, 10, 100, start=100))
def set_the_fine(ax, C):
    X, y = adelies_and("Chinstrap", "bill_length_mm", "flipper_length_mm")
    model = SVC(kernel="linear", C=C).fit(X, y)
    w = model.coef_[0]
    street(ax, X, y, w, model.intercept_[0], 1 / np.linalg.norm(w), names=("Adelie", "Chinstrap"))
    ax.set(xlabel="bill length", ylabel="flipper length", title=f"{len(model.support_)} support vectors")


kernel = Exercise("kernel", without=SCIKIT_LEARN)
kernel.slip("* squared", "* np.sqrt(squared)", "That uses the distance. The kernel uses its square: take no root.")
kernel.slip("-gamma", "gamma", "Your likeness grows with distance. The exponent needs a minus sign.")
kernel.slip(" + b", "", "`b` is left out. Add it once, after the weighted sum.")
kernel.slip("likeness @ weights", "likeness.sum()", "The weights are left out. Multiply each likeness by its weight.")
kernel.slip("likeness @ weights + b", "(likeness * weights + b).sum()", "`b` is added for every vector. Add it once.")
kernel.slip(
    ".sum(axis=1)",
    ".sum() * np.ones(len(vectors))",
    "All the distances are added into one. Use `axis=1` to get one for each support vector.",
)
kernel.slip(
    "((vectors - row) ** 2).sum(axis=1)",
    "(vectors - row).sum(axis=1) ** 2",
    "You add the differences and then square, so they can cancel. Square each one first.",
)


@kernel.cases
def fitted_machines(rng):
    model = SVC(gamma=1).fit(*class_shape("circles"))
    yield np.array([0.1, 0.2]), model.support_vectors_, model.dual_coef_[0], model.intercept_[0], 1.0
    yield np.array([0.0]), np.array([[0.0], [2]]), np.array([2.0, -1]), 1.0, 0.25
    for count, columns in ((3, 3), (8, 2)):
        vectors = rng.normal(0, 1, (count, columns))
        yield rng.normal(0, 1, columns), vectors, rng.normal(0, 1, count), rng.uniform(-2, -1), rng.uniform(0.1, 0.6)


@kernel.picture
def their_vote(ax, row, vectors, weights, b, gamma, result):
    if len(row) == 2:
        scatter_groups(ax, vectors, (weights > 0).astype(int), names=("weight < 0", "weight > 0"))
        ax.scatter(*row, color="C2", marker="x", label="new row")
        ax.set(xlabel="feature 0", ylabel="feature 1", title=f"your score: {result:.2f}, so class {int(result > 0)}")
        ax.legend()


@playground(
    shape=Choice(*CLASS_SHAPES, start="moons"),
    gamma=Choice(0.01, 0.1, 1, 10, 100, 1000, start=0.1),
    kernel=Choice("rbf", "linear"),
)
def three_shapes(ax, shape, gamma, kernel):
    train, val = split_shape(shape)
    model = SVC(kernel=kernel, gamma=gamma).fit(*train)
    map_with_both_scores(ax, model.predict, train, val, "validation")
    ax.set(xlabel="feature 0", ylabel="feature 1")


REFITTED = "Something is fitted on the validation rows. Fit on the training rows only, and keep the others for scoring."

tune = Exercise("tune")
tune.slip(
    "scaler.transform(X_train), scaler.transform(X_val)",
    "X_train, X_val",
    "These are the scores without scaling. Standardize both tables before the loop.",
)
tune.slip("scaler.transform(X_val)", "X_val", "The validation rows are still in raw units. Transform them as well.")
tune.slip("scaler.transform(X_val)", "scaler.fit_transform(X_val)", REFITTED)
tune.slip("score(val, y_val)", "score(train, y_train)", "Those are training accuracies. Score the validation rows.")
tune.slip("gamma=gamma", "", "Every model has the default `gamma`. Pass each value with `SVC(gamma=gamma)`.")


@tune.cases
def birds_and_moons(rng):
    birds = complete_penguins().drop_duplicates(["bill_length_mm", "body_mass_g"])
    X, y = birds[["bill_length_mm", "body_mass_g"]].to_numpy(), np.unique(birds["species"], return_inverse=True)[1]
    yield X[::2], y[::2], X[1::2], y[1::2], [0.001, 0.01, 0.1, 1, 10, 100, 1000]
    X, y = class_shape("moons", 120, seed_from(rng))
    X = X * [1, rng.uniform(50, 200)] + rng.uniform(5, 20, 2)
    yield X[:70], y[:70], X[70:], y[70:], [30, round(rng.uniform(0.2, 2), 1)]


@tune.judge
def validation_rows_stay_unseen(call, X_train, y_train, X_val, y_val, gammas):
    require(not call.record.fitted_on(X_val), REFITTED)


@tune.picture
def their_sweep(ax, X_train, y_train, X_val, y_val, gammas, result):
    ax.bar([f"{gamma:g}" for gamma in gammas], result)
    ax.set(xlabel="gamma", ylabel="accuracy", ylim=(0, 1), title="your validation scores")


@cache
def entrant(classifier, shape):
    train, val = split_shape(shape)
    model = CLASSIFIERS[classifier]().fit(*train)
    return model, *train, model.score(*val)


@playground(classifier=Choice(*CLASSIFIERS))
def line_up(figure, classifier):
    for ax, shape in zip(figure.subplots(1, 3), CLASS_SHAPES, strict=True):
        model, X, y, accuracy = entrant(classifier, shape)
        decision_map(ax, model.predict, X, y)
        ax.get_legend().remove()
        ax.set(title=f"{shape} {accuracy:.2f}", xticks=[], yticks=[])


contest = Exercise("contest")
contest.slip("fit(X_train, y_train)", "fit(X_val, y_val)", REFITTED)
contest.slip(
    "score(X_val, y_val)",
    "score(X_train, y_train)",
    "Those are training accuracies, which reward memory. Score the validation rows.",
)


@contest.cases
def entrants(rng):
    for shape, seed, names in (
        ("circles", 404, ("logistic", "tree", "naive Bayes", "RBF SVM")),
        ("moons", seed_from(rng), ("neighbors", "tree")),
    ):
        X, y = class_shape(shape, 300, seed)
        yield {name: CLASSIFIERS[name]() for name in names}, X[:100], y[:100], X[100:], y[100:]


@contest.judge
def no_model_sees_the_answers(call, models, X_train, y_train, X_val, y_val):
    require(not call.record.fitted_on(X_val), REFITTED)


@contest.picture
def their_standings(ax, models, X_train, y_train, X_val, y_val, result):
    ax.bar(list(result), list(result.values()))
    ax.set(ylabel="accuracy", ylim=(0, 1), title="your contest")
