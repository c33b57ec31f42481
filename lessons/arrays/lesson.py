"""Checks and pictures for the lesson on arrays."""

import numpy as np

from tutor.grading import Exercise, Knob, playground
from tutor.kit import centered, complete_penguins, predicted_against_true

PENGUINS = complete_penguins()
FLIPPER = PENGUINS["flipper_length_mm"].to_numpy()
MASS = PENGUINS["body_mass_g"].to_numpy()
SIZES = PENGUINS[["bill_length_mm", "flipper_length_mm"]].to_numpy()
CENTERED = centered(SIZES)
FIVE_FLIPPERS = np.array([181.0, 195, 211, 230, 192])
FIVE_MASSES = np.array([3750.0, 3250, 4500, 5700, 3500])
ISLAND_COUNTS = np.array([[44.0, 0, 124], [56, 68, 0], [52, 0, 0]])


def made_up_birds(rng, rows):
    return rng.uniform(170, 235, rows), rng.uniform(2700, 6300, rows)


def draw_birds(ax, flipper, mass):
    ax.scatter(flipper, mass, label="penguins")
    ax.set(xlabel="flipper (mm)", ylabel="mass (g)")


mean_mass = Exercise("mean-mass")
mean_mass.slip(">", ">=", "A flipper exactly as long as the cutoff is being included. Use `>` for longer than.")
mean_mass.slip(">", "<", "That is the mean for the shorter flippers. The mask should be `flipper > cutoff`.")
mean_mass.slip("mass[chosen]", "flipper[chosen]", "That is those birds' mean flipper length. Use the mask on `mass`.")
mean_mass.slip("mass[chosen]", "chosen", "That is the mean of the mask: the share of birds. Average `mass[chosen]`.")
mean_mass.slip(
    "mass[chosen]",
    "mass",
    "That is the mean of all the birds. Compare `flipper` with `cutoff`, and use that mask to pick from `mass`.",
)
mean_mass.slip(
    "mass[chosen]",
    "(mass * chosen)",
    "The other birds are still being counted, as zeros. Leave them out with `mass[chosen]`, then take the mean.",
)


@mean_mass.cases
def birds_and_cutoffs(rng):
    yield FLIPPER, MASS, 206.0
    yield FIVE_FLIPPERS, FIVE_MASSES, 195.0
    for rows in (9, 40):
        flipper, mass = made_up_birds(rng, rows)
        yield flipper, mass, float(np.quantile(flipper, rng.uniform(0.2, 0.8)))


@mean_mass.picture
def their_mean(ax, flipper, mass, cutoff, result):
    draw_birds(ax, flipper, mass)
    ax.axvline(cutoff, color="gray", label="cutoff")
    ax.plot([cutoff, flipper.max()], [result, result], color="C1", label="your mean")
    ax.legend()


look_alikes = Exercise("look-alikes")
look_alikes.slip(
    "np.abs(flipper - new)",
    "flipper - new",
    "Those birds have the shortest flippers, not the closest. Sort by `np.abs(flipper - new)`, which has no signs.",
)
look_alikes.slip("mass[closest]", "closest", "Those are the right birds' positions. Use them to pick from `mass`.")
look_alikes.slip("mass[closest]", "flipper[closest]", "Those are the right birds' flippers. Pick from `mass` instead.")
look_alikes.slip("mass[closest]", "gaps[closest]", "Those are the smallest gaps. Use their positions on `mass`.")
look_alikes.slip("[:k]", "[-k:]", "Those are the farthest birds. `argsort` puts the smallest gaps first: take `[:k]`.")
look_alikes.slip("[:k]", "", "That is every bird, in the right order. Keep the first `k` with the slice `[:k]`.")
look_alikes.slip("mass[closest]", "mass[closest].mean()", "That is their mean. Return the `k` masses themselves.")
look_alikes.slip("[:k]", "[k]", "That is a single bird, the one at position `k`. The first `k` need a colon: `[:k]`.")
look_alikes.slip(
    "mass[closest]",
    "np.sort(mass)[closest]",
    "Sorting `mass` parts each mass from its flipper. Use the positions on `mass` as it is.",
)


@look_alikes.cases
def birds_and_newcomers(rng):
    yield FIVE_FLIPPERS, FIVE_MASSES, 200.0, 3
    for rows, k in ((6, 1), (7, 7), (30, int(rng.integers(4, 9)))):
        yield *made_up_birds(rng, rows), float(rng.uniform(190, 215)), k


@look_alikes.picture
def their_picks(ax, flipper, mass, new, k, result):
    picked = np.isin(mass, result)
    if picked.any():
        draw_birds(ax, flipper[~picked], mass[~picked])
        ax.scatter(flipper[picked], mass[picked], color="C1", label="your picks")
        ax.axvline(new, color="gray", label="new bird")
        ax.legend()


row_shares = Exercise("row-shares")
row_shares.slip(
    ".reshape(-1, 1)",
    "",
    "The totals are flat, so they are matched with the columns. Make them a column with `reshape(-1, 1)`.",
)
row_shares.slip(
    "totals.reshape(-1, 1)",
    "counts.sum(axis=0)",
    "That makes each column add up to 1. Keep `axis=1` for the totals of the rows, and reshape them into a column.",
)
row_shares.slip(
    "totals.reshape(-1, 1)",
    "counts.sum()",
    "That makes the whole table add up to 1. Each row needs its own total, from `axis=1`.",
)
row_shares.slip(
    "counts / totals.reshape(-1, 1)",
    "counts.T / totals",
    "The shares are right, but rows and columns have changed places. Turn the result back with `.T`.",
)
row_shares.slip(
    "totals.reshape(-1, 1)",
    "counts.sum(axis=0).reshape(-1, 1)",
    "Those are the totals of the columns. The totals of the rows come from `axis=1`.",
)


@row_shares.cases
def tables_of_counts(rng):
    yield ISLAND_COUNTS
    yield np.array([[1.0, 3], [5, 5]])
    for shape in ((4, 5), (7, 2), (1, 13)):
        yield rng.integers(1, 90, shape).astype(float)


@row_shares.picture
def their_shares(ax, counts, result):
    islands = counts.shape == ISLAND_COUNTS.shape
    rows = ["Biscoe", "Dream", "Torgersen"] if islands else [f"row {row}" for row in range(len(counts))]
    columns = ["Adelie", "Chinstrap", "Gentoo"] if islands else [f"column {at}" for at in range(counts.shape[1])]
    for name, shares, top in zip(columns, result.T, result.cumsum(axis=1).T, strict=True):
        ax.bar(rows, shares, bottom=top - shares, label=name)
    ax.set(title="each bar should reach 1", ylabel="your shares")
    ax.legend()


@playground(bill=Knob(0, 150, step=10), flipper=Knob(0, 80, step=5))
def turn_the_weights(ax, bill, flipper):
    predicted = 4200 + CENTERED @ np.array([bill, flipper])
    predicted_against_true(ax, MASS, predicted)
    ax.set(xlabel="true mass (g)", ylabel="guess (g)", ylim=(2000, 7000))
    ax.set_title(f"average miss: {np.abs(predicted - MASS).mean():.0f} g")


predict = Exercise("predict")
predict.slip("weights[0] + ", "", "The starting amount is missing. Add `weights[0]` to every prediction.")
predict.slip(
    "weights[0] + X @ weights[1:]",
    "X @ weights",
    "`weights` has one more value than `X` has columns. Multiply by `weights[1:]`, then add `weights[0]`.",
)
predict.slip("X @", "X *", "`*` multiplies but does not add up, so you get a whole table. Use `@` to sum each row.")
predict.slip(
    "weights[0] + X @ weights[1:]",
    "weights[-1] + X @ weights[:-1]",
    "The last weight is being used as the starting amount. That is `weights[0]`, and the columns get `weights[1:]`.",
)
predict.slip(
    "X @ weights[1:]",
    "(X * weights[1:]).sum()",
    "That adds all the rows into one number. Sum each row by itself, with `axis=1` or with `@`.",
)
predict.slip(
    "X @ weights[1:]",
    "weights[1] * X[:, 0] + weights[2] * X[:, 1]",
    "That works for exactly two columns. `X @ weights[1:]` works for any number of them.",
)


@predict.cases
def tables_and_weights(rng):
    yield CENTERED, np.array([4200.0, 5, 49])
    yield np.array([[1.0, 2], [3, 4], [5, 6]]), np.array([100.0, 10, 1])
    for rows, columns in ((4, 4), (12, 1), (1, 3), (20, 5)):
        yield rng.normal(2, 3, (rows, columns)).round(1), rng.normal(0, 4, columns + 1)


@predict.picture
def their_predictions(ax, X, weights, result):
    if len(X) == len(MASS):
        predicted_against_true(ax, MASS, result)
        ax.set(xlabel="true mass (g)", ylabel="your prediction")


gains = Exercise("gains")
gains.slip(
    "return masses - first",
    "masses -= first\n    return masses",
    "The numbers are right, but `masses` was overwritten. A slice or a second name shares its numbers: use `.copy()`.",
)
gains.slip(
    "masses[:, 0].reshape(-1, 1)",
    "masses[0]",
    "That subtracts the first chick's row from every row. Each chick's first weighing is in column 0: `masses[:, 0]`.",
)
gains.slip(
    ".reshape(-1, 1)",
    "",
    "The first weighings are flat, so they are matched with the weeks. Make them a column with `reshape(-1, 1)`.",
)


@gains.cases
def weekly_weighings(rng):
    yield np.array([[100.0, 300, 700, 1300], [120, 450, 1000, 1800], [90, 200, 450, 800]])
    for shape in ((4, 4), (2, 7), (8, 2)):
        yield rng.integers(80, 2000, shape).astype(float)


@gains.picture
def their_growth(ax, masses, result):
    for row, gained in enumerate(result):
        ax.plot(gained, label=f"chick {row}")
    ax.set(xticks=range(masses.shape[1]), xlabel="week", ylabel="your gain (g)")
    ax.legend()
