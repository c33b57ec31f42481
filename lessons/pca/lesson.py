from functools import cache

import numpy as np
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

from tutor.grading import Choice, Exercise, Knob, playground, require, same_up_to_sign
from tutor.kit import centered, complete_penguins, standardized, uncorrelated_columns

CROSS = np.array([[7.0, 5], [13, 5], [10, 4], [10, 6]])


@cache
def penguins():
    """Bill length, bill depth, flipper length and mass."""
    return complete_penguins().loc[:, "bill_length_mm":"body_mass_g"].to_numpy()


def tilted_cloud(rng, rows, columns):
    """Off center, with well-separated variances along directions that are not the columns."""
    shadows = uncorrelated_columns(rng, rows, columns)
    turn = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
    return shadows * np.geomspace(rng.uniform(5, 9), 0.5, columns) @ turn + rng.uniform(3, 9, columns)


def draw_shadows(ax, X, direction):
    shadows = np.outer(centered(X) @ direction, direction) + X.mean(axis=0)
    ax.scatter(*X[:, :2].T, label="rows")
    ax.scatter(*shadows[:, :2].T, color="C1", label="shadows")
    ax.legend()


@playground(degrees=Knob(0, 180, step=15, start=0))
def turn_the_line(ax, degrees):
    Z, angle = standardized(penguins()[:, 2:]), np.radians(degrees)
    direction = np.array([np.cos(angle), np.sin(angle)])
    draw_shadows(ax, Z, direction)
    ax.set(xlabel="flipper", ylabel="mass", xlim=(-3, 3), ylim=(-3, 3))
    ax.set_title(f"variance of the shadows: {(Z @ direction).var():.2f} of 2")


spread_along = Exercise("spread-along")
spread_along.slip(" / total", "", "That is the variance of the projections. Divide it by the total, to get a share.")
spread_along.slip(
    "X.var(axis=0).sum()",
    "X.var()",
    "`X.var()` pools all the cells. Take each column's variance with `axis=0`, and add those up.",
)
spread_along.slip("shadows.var()", "shadows.std()", "You use the projections' standard deviation. Use their variance.")
spread_along.slip(
    "X.var(axis=0).sum()\n    return shadows.var()",
    "X.std(axis=0).sum()\n    return shadows.std()",
    "You use standard deviations, which do not add up to a total. Use variances in both places.",
)
spread_along.slip(".sum()", ".mean()", "Your total is the mean of the columns' variances. Add them up instead.")
spread_along.slip(
    "centered @", "centered *", "`*` leaves a number for every cell. Use `@`, which adds them up to one for each row."
)
spread_along.equivalent("X - X.mean(axis=0) -> X + X.mean", "Shifting the rows does not change a variance.")
spread_along.equivalent("X.mean(axis=0) -> X.sum", "Shifting the rows does not change a variance.")


@spread_along.cases
def directions(rng):
    yield standardized(penguins()[:, 2:]), np.sqrt([0.5, 0.5])
    yield CROSS, np.array([1.0, 0])
    direction = rng.normal(size=4)
    yield tilted_cloud(rng, 20, 4), direction / np.linalg.norm(direction)


@spread_along.picture
def kept_and_lost(ax, X, direction, share):
    ax.bar(["along the direction", "left over"], [share, 1 - share])
    ax.set(ylabel="share of variance", title=f"your share: {share:.2f}")


project = Exercise("project", same=same_up_to_sign)


def directions_of(X):
    """As columns, with the most variance first."""
    return np.linalg.svd(X, full_matrices=False)[2].T


@project.cases
def tables(rng):
    yield standardized(penguins()), 2
    yield np.array([[1.0, 2], [4, 6], [7, 10]]), 1
    for rows, columns, n in ((12, 3, 3), (30, 5, 2), (25, 6, 4), (15, 4, 1)):
        yield tilted_cloud(rng, rows, columns), n


@project.judge
def rows_not_directions(call, X, n):
    axes = directions_of(centered(X))[:, :n]
    require(
        not any(same_up_to_sign(axes, result) for result in (call.result, call.result.T)),
        "Those are the components themselves: the directions. Return the rows projected on them, as `transform` does.",
    )


@project.picture
def flattened(ax, X, n, flat):
    ax.scatter(flat[:, 0], flat[:, 1] if flat.shape[1] > 1 else np.zeros(len(flat)), label="your rows")
    ax.scatter(0, 0, color="C1", marker="x", label="where their mean belongs")
    ax.set(xlabel="component 1", ylabel="component 2" if flat.shape[1] > 1 else "")
    ax.legend()


WHITENED = (
    "The directions are right, but every column is rescaled to the same spread (whitened). Leave out `whiten=True` or "
    "any scaling of the result. With an SVD, multiply `U` by the singular values."
)
STANDARDIZED = "You standardize the columns first, which changes the components. Center them, but do not scale them."
SMALLEST = (
    "Those are the components with the least variance. `eigh` sorts its eigenvalues smallest first, so reverse the "
    "order of its columns, `[:, ::-1]`, and then take the first `n`."
)
project.slip("n_components=n", "n_components=n, whiten=True", WHITENED)
project.slip("n_components=n", "", "You keep all the components. Keep only the first `n`: `n_components=n`.")
project.slip("n_components=n", "n_components=2", "You always keep 2 components, whatever `n` is. Use `n_components=n`.")
project.slip(
    "PCA(n_components=n).fit_transform(X)",
    "PCA().fit_transform(X)[:, 1 : n + 1]",
    "You skip the first component. Columns count from 0, so the first `n` are `[:, :n]`.",
)
project.slip(
    "transform(X)", "transform(X)[:, -1]", "That is only the last of the `n` components. Return all `n` columns."
)
project.slip(
    "transform(X)",
    "transform(X - X.mean(axis=1, keepdims=True))",
    "You subtract each row's mean. To center the columns, use `X.mean(axis=0)`, or leave it to `PCA`.",
)
project.slip("transform(X)", "transform(X / X.std(axis=0))", STANDARDIZED)
project.slip("transform(X)", "transform(X / X.std(axis=0, ddof=1))", STANDARDIZED)
project.slip(
    "transform(X)",
    "transform(X / (X.max(axis=0) - X.min(axis=0)))",
    "You rescale each column by its range. Center the columns, but do not scale them.",
)
project.slip(
    "fit_transform(X)",
    "fit(X).explained_variance_ratio_",
    "Those are the shares of variance. Return the projected rows, from `fit_transform`.",
)
project.slip(
    "fit_transform(X)",
    "fit(X.T).components_.T",
    "You fit on the transposed table, so rows and columns swap roles. Use `fit_transform` on `X` as it is.",
)
project.slip(
    "fit_transform(X)",
    "fit(X)",
    "That is the fitted `PCA` itself. Return the projected rows: use `fit_transform` in place of `fit`.",
)


@project.mistake(WHITENED)
def unit_length(X, n):
    return np.linalg.svd(centered(X), full_matrices=False)[0][:, :n]


@project.mistake(WHITENED)
def standardized_afterward(X, n):
    return standardized(PCA(n).fit_transform(X))


@project.mistake(
    "The directions are right, but you project rows that are not centered, so each column is shifted. "
    "Subtract the column means from `X` before you multiply."
)
def projects_raw_rows(X, n):
    return X @ directions_of(centered(X))[:, :n]


@project.mistake(
    "The rows are not centered, so the first direction points toward their mean. Subtract each column's mean first. "
    "`PCA` does that for you, but `svd` and `TruncatedSVD` do not."
)
def never_centered(X, n):
    return X @ directions_of(X)[:, :n]


@project.mistake("Your directions come from rows that are not centered. Subtract the column means before finding them.")
def centered_too_late(X, n):
    return centered(never_centered(X, n))


@project.mistake("Each column is stretched by its eigenvalue. Multiply the centered rows by the directions alone.")
def stretched(X, n):
    pca = PCA(n)
    return pca.fit_transform(X) * pca.explained_variance_


@project.mistake("Those are the first `n` original columns. Project the centered rows on the principal components.")
def first_raw_columns(X, n):
    return X[:, :n]


@project.mistake("You center with one mean for the whole table. Subtract each column's own: `X.mean(axis=0)`.")
def one_mean(X, n):
    return never_centered(X - X.mean(), n)


@project.mistake(SMALLEST)
def smallest_first(X, n):
    return centered(X) @ directions_of(centered(X))[:, ::-1][:, :n]


@project.mistake("The right components are in reverse order. Put the one with the most variance first.")
def reversed_order(X, n):
    return PCA(n).fit_transform(X)[:, ::-1]


@project.mistake("That is the reconstruction, back in the original columns. Stop at the projection, with `n` columns.")
def rebuilt(X, n):
    pca = PCA(n).fit(X)
    return pca.inverse_transform(pca.transform(X))


@project.mistake("Those are the first `n` original columns, centered. Project the rows on the principal components.")
def first_columns(X, n):
    return centered(X)[:, :n]


@project.mistake("You pick the original columns with the most variance. A component is a mixture of all the columns.")
def widest_columns(X, n):
    return centered(X)[:, np.argsort(-X.var(axis=0))[:n]]


@project.mistake(
    "Your directions come from the correlations, which is like standardizing. Use the covariances: `np.cov`."
)
def from_correlations(X, n):
    return centered(X) @ np.linalg.eigh(np.corrcoef(X.T))[1][:, ::-1][:, :n]


@project.mistake(
    "`eig` does not sort its eigenvectors. Order them by eigenvalue, largest first, then take the first `n`."
)
def unsorted(X, n):
    return centered(X) @ np.linalg.eig(np.cov(X.T))[1].real[:, :n]


@project.mistake("You take rows of the eigenvector matrix, but the eigenvectors are its columns: `[:, ::-1][:, :n]`.")
def eigenvector_rows(X, n):
    return centered(X) @ np.linalg.eigh(np.cov(X.T))[1][::-1][:n].T


@project.mistake("`svd` gives the components as the rows of `Vt`, and you take its columns. Transpose: `Vt[:n].T`.")
def svd_columns(X, n):
    return centered(X) @ directions_of(centered(X)).T[:, :n]


@cache
def digits():
    X = load_digits().data
    return X, PCA().fit(X)


@playground(components=Choice(1, 2, 3, 5, 8, 12, 21, 40, 64), digit=Knob(0, 9, step=1, start=2))
def rebuild_a_digit(figure, components, digit):
    X, pca = digits()
    image, kept = X[int(digit)], pca.components_[:components]  # the first ten rows are 0 to 9
    share = pca.explained_variance_ratio_[:components].sum()
    pictures = {"original": image, f"rebuilt, {share:.0%} kept": pca.mean_ + kept @ (image - pca.mean_) @ kept}
    for ax, (title, pixels) in zip(figure.subplots(1, 2), pictures.items(), strict=True):
        ax.imshow(pixels.reshape(8, 8), cmap="gray", vmin=0, vmax=16)
        ax.set(title=title, xticks=[], yticks=[])


misfit = Exercise("misfit")
misfit.slip("axis=1", "axis=0", "That is a sum for each column. For one number a row, sum with `axis=1`.")
misfit.slip("axis=1", "", "That is one total for the whole table. For one number a row, sum with `axis=1`.")
misfit.slip(".sum(", ".mean(", "You average each row's squared differences. Add them up instead.")
misfit.slip("axis=1)", "axis=1) ** 0.5", "That is the distance. Leave out the square root.")
misfit.slip(
    "((X - rebuilt) ** 2).sum(axis=1)",
    "(X - rebuilt).sum(axis=1) ** 2",
    "You add the differences first, so they cancel. Square each one, and then add.",
)
misfit.slip("n_components=n", "", "With all the components, every row is rebuilt exactly. Keep only `n` of them.")
misfit.slip(
    "pca.inverse_transform(pca.fit_transform(X))",
    "pca.fit_transform(X) @ pca.components_",
    "Your reconstruction lacks the column means. Add them back, or use `inverse_transform`, which does.",
)


@misfit.cases
def tables_with_a_misfit(rng):
    X = penguins().copy()
    X[X[:, 2].argmax(), 3] -= 1800
    yield standardized(X), 3
    yield CROSS, 1
    yield tilted_cloud(rng, 20, 5), int(rng.integers(2, 4))


@misfit.picture
def each_rows_misfit(ax, X, n, errors):
    ax.scatter(np.arange(len(errors)), errors)
    ax.set(xlabel="row", ylabel="your misfit", title=f"worst fit: row {errors.argmax()}")
