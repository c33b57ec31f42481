from functools import cache

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from tutor.grading import SCIKIT_LEARN, Choice, Exercise, Knob, Wrong, playground, require, same_grouping, table
from tutor.kit import CLUSTER_SHAPES, cluster_shape, scatter_groups


def standardized(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


PENGUINS = standardized(table("penguins").dropna()[["bill_length_mm", "flipper_length_mm"]].to_numpy())
START = np.array([[-1.8, -1.0], [-1.0, -1.6], [-0.8, -0.4]])


def nearest(X, centers):
    return ((X[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)


def moved(X, centers):
    labels = nearest(X, centers)
    return np.array([X[labels == j].mean(axis=0) if j in labels else np.nan * centers[j] for j in range(len(centers))])


def draw_clusters(ax, X, labels, centers):
    scatter_groups(ax, X, labels, "cluster")
    ax.scatter(centers[:, 0], centers[:, 1], color="C3", marker="X", s=120, label="centers")
    names = ("bill length (z)", "flipper length (z)") if len(X) == len(PENGUINS) else ("feature 0", "feature 1")
    ax.set(xlabel=names[0], ylabel=names[1])
    ax.legend()


@playground(step=Knob(1, 26))
def centers_moving(ax, step):
    centers = START
    for turn in range(step):
        if turn % 2:
            centers = moved(PENGUINS, centers)
        else:
            labels = nearest(PENGUINS, centers)
    draw_clusters(ax, PENGUINS, labels, centers)
    inertia = ((PENGUINS - centers[labels]) ** 2).sum()
    ax.set(title=f"{'assigned' if step % 2 else 'moved'}: inertia {inertia:.0f}", xlim=(-2.5, 3), ylim=(-2.5, 2.5))


assign = Exercise("assign", without=SCIKIT_LEARN)
assign.slip("argmin", "argmax", "Each row gets its farthest center. The nearest has the smallest distance: `argmin`.")
assign.slip("argmin", "min", "These are the distances themselves. `argmin` gives the position of the smallest one.")
assign.slip(
    "np.sqrt(((centers - row) ** 2).sum(axis=1))",
    "np.abs(centers - row).sum(axis=1)",
    "You add up the sizes of the differences. For straight-line distance, square each one before you add.",
)
assign.slip("axis=1", "axis=0", "Your sum runs down the columns. For one distance a center, add along `axis=1`.")
assign.equivalent(".mean(axis=1)", "Dividing every distance by the same number keeps their order.")


@assign.cases
def rows_and_centers(rng):
    yield PENGUINS, START
    yield np.array([[0.0, 0], [6, 1], [3, 4]]), np.array([[5.0, 0], [3, 3]])
    for columns, k in ((2, 5), (4, 3), (3, 2)):
        yield rng.normal(2, 3, (40, columns)), rng.normal(2, 3, (k, columns))


@assign.picture
def assigned(ax, X, centers, result):
    if set(result) <= set(range(len(centers))):
        draw_clusters(ax, X, result.astype(int), centers)


by_hand = Exercise("by-hand", without=SCIKIT_LEARN)
by_hand.slip(
    ".mean(axis=0)", ".mean()", "Each center is one number repeated. Take the mean of each column, with `axis=0`."
)
by_hand.slip(
    "range(rounds)", "range(1)", "The centers move only once. Call `assign` anew in each round, and return at the end."
)
by_hand.slip("range(rounds)", "range(1, rounds)", "You stop one round early. `range(rounds)` makes `rounds` turns.")
by_hand.slip("X[labels == j]", "X", "Every center goes to the mean of all rows. Use only its own: `X[labels == j]`.")


@by_hand.cases
def starts(rng):
    yield PENGUINS, START, 13
    yield np.array([[0.0, 0], [2, 0], [4, 3], [10, 3]]), np.array([[0.0, 0], [3, 0]]), 1
    for columns, k, rounds in ((3, 2, 2), (2, 4, 3), (4, 3, 5)):
        X = rng.normal(rng.uniform(-5, 5, columns), 2, (120, columns))
        yield X, X[:k].copy(), rounds


@by_hand.picture
def where_they_went(ax, X, centers, rounds, result):
    draw_clusters(ax, X, nearest(X, result), result)
    ax.set_title(f"your centers after round {rounds}")


def labels_agree(expected, got):
    # Anything but a flat result is left to the judge, which can say what it is.
    return np.ndim(got) != 1 or same_grouping(expected, np.unique(got, return_inverse=True)[1])


cluster = Exercise("cluster", same=labels_agree)
MODEL = "You return the model itself. Return its labels: what `fit_predict` gives, or `labels_` after `fit`."
CENTERS = "These look like the cluster centers. Return one label for each row: `fit_predict`, or `labels_` after `fit`."
DISTANCES = "These look like distances to the centers, from `transform`. For one label a row, use `fit_predict`."
COLUMNS = "You have a label for each column, not for each row. Give k-means the table without transposing it."
HOW_MANY = "The number of clusters in your labels is not `k`. Pass it on to k-means: `n_clusters=k`."
RAW = (
    "The column with the largest units decides your clusters, as it does on the raw data. Standardize each column by "
    "its own mean and standard deviation (`axis=0`, not the whole array), and give k-means the scaled table."
)
VARIANCE = (
    "The column with the smallest units decides your clusters, as when you scale by the variance. "
    "Divide each column by its standard deviation."
)
OTHER = (
    "These are not the groups of the standardized table. Check that you scale each column (`axis=0`) and not each row, "
    "that k-means fits and predicts on the whole scaled table, and that the labels stay in the order of the rows."
)
SCALER = "StandardScaler().fit_transform(X)"
cluster.slip("fit_predict(Z)", "fit_predict(X)", RAW)
cluster.slip(SCALER, "(X - X.mean()) / X.std()", RAW)
cluster.slip(SCALER, "(X - X.mean(axis=0)) / X.var(axis=0)", VARIANCE)
cluster.slip(SCALER, "StandardScaler().fit_transform(X.T).T", OTHER)
cluster.slip("n_clusters=k", "n_clusters=3", HOW_MANY)
cluster.slip("fit_predict(Z)", "fit(Z)", MODEL)
cluster.slip("fit_predict(Z)", "fit(Z).cluster_centers_", CENTERS)
cluster.slip("fit_predict(Z)", "fit_transform(Z)", DISTANCES)
cluster.equivalent("n_init=10", "Any number of starts finds groups that are this far apart.")


@cluster.cases
def customers(rng):
    def around(corners, units):
        # The groups are tight enough for a single start of plain k-means++ to find them.
        rows = np.repeat(corners, rng.integers(12, 18, len(corners)), axis=0)
        return (rows + rng.uniform(0.2, 2, len(units)) + rng.normal(0, 0.001, rows.shape)) * units

    yield rng.permutation(around([[0, 0], [0, 1], [1, 0]], [50_000, 3])), 3
    # Each column alone splits these rows into three clear, wrong groups, so a wrong scale is recognized on any seed.
    # They come five times over, since mini-batch k-means starts from a sample, which could miss a group of two.
    six = np.array([[10_000, 1], [10_200, 1.01], [10_000, 5], [10_200, 5], [90_000, 1], [90_000, 1.01]])
    yield np.vstack([six + np.array([dollars, 0]) for dollars in range(5)]), 3
    yield rng.permutation(around([[0, 1, 0], [1, 0, 1]], [0.01, -300, 7])), 2
    yield around([[0, 0], [0, 1], [1, 0], [1, 1]], [0.02, 9000]), 4
    yield rng.permutation(around([[0, 0, 0], [0, 0, 1], [1, 1, 0]], rng.permutation([0.001, 20, 400_000]))), 3


@cluster.judge
def finds_the_groups(call, X, k):
    labels = call.result
    require(not hasattr(labels, "fit"), MODEL)
    shape = np.shape(labels)
    require(shape != (k, X.shape[1]), CENTERS)
    require(shape != (len(X), k), DISTANCES)
    require(shape != (X.shape[1],), COLUMNS)
    require(shape == (len(X),), f"Return one label for each row: the shape should be ({len(X)},), not {shape}.")
    if labels_agree(call.expected, labels):
        return
    asked_for_k = any(getattr(fit.estimator, "n_clusters", None) == k for fit in call.record.fits)
    require(asked_for_k or len(set(labels)) == k, HOW_MANY)
    for scaled, message in ((X, RAW), (X / X.var(axis=0), VARIANCE)):
        require(not labels_agree(KMeans(k, n_init=3, random_state=0).fit_predict(scaled), labels), message)
    raise Wrong(OTHER)


@cluster.picture
def segments(ax, X, k, result):
    if np.shape(result) == (len(X),) and len(set(result)) <= 10:
        spread = np.random.default_rng(0).normal(0, 0.15, (len(X), 2))
        scatter_groups(ax, standardized(X)[:, :2] + spread, result, "cluster")
        ax.set(title="your clusters (dots spread out to show)", xlabel="column 0 (z)", ylabel="column 1 (z)")


@cache
def clustered(shape, k):
    X, groups = cluster_shape(shape)
    return X, groups, KMeans(k, n_init=10, random_state=0).fit_predict(X)


@playground(shape=Choice(*CLUSTER_SHAPES), k=Knob(2, 6, start=4))
def four_shapes(ax, shape, k):
    X, groups, labels = clustered(shape, k)
    scatter_groups(ax, X, labels, "cluster")
    ax.set_title(f"{len(set(groups))} true groups: ARI {adjusted_rand_score(groups, labels):z.2f}")


oddness = Exercise("oddness")
NEW_ROWS = "The centers come from the new rows, so an odd row can get a center of its own. Fit on `X_usual`."
oddness.slip("fit(X_usual)", "fit(X_new)", NEW_ROWS)
oddness.slip(".min(", ".mean(", "That is the mean distance to all the centers. Only the nearest one counts: `min`.")
oddness.slip(".min(", ".max(", "That is the distance to the farthest center. Only the nearest one counts: `min`.")
oddness.slip("axis=1", "axis=0", "You have one distance for each center. For one a row, take the minimum on `axis=1`.")
oddness.equivalent("n_init=10", "Any number of starts finds groups that are this far apart.")


@oddness.cases
def usual_and_new(rng):
    for k, columns in ((3, 2), (2, 4), (4, 3)):
        spots = 10 * np.eye(k, columns) + rng.uniform(0, 3, (k, columns))
        usual = np.repeat(spots, 10, axis=0) + rng.normal(0, 0.1, (10 * k, columns))
        yield usual, np.vstack([spots + rng.normal(0, 0.3, spots.shape), rng.uniform(0, 13, (5, columns))]), k
    yield np.array([[0.0, 0], [0, 2], [50, 0], [50, 2]]), np.array([[0.0, 1], [3, 5], [50, 21]]), 2


@oddness.judge
def learns_from_usual_rows(call, X_usual, X_new, k):
    require(not call.record.fitted_on(X_new), NEW_ROWS)


@oddness.picture
def alarms(ax, X_usual, X_new, k, result):
    ax.scatter(X_usual[:, 0], X_usual[:, 1], label="usual")
    ax.scatter(X_new[:, 0], X_new[:, 1], marker="x", label="new")
    for row, distance in zip(X_new, result, strict=True):
        ax.text(row[0], row[1], f" {distance:.1f}")
    ax.set(title="your oddness of each new row", xlabel="feature 0", ylabel="feature 1")
    ax.legend()
