from functools import cache

import numpy as np
from sklearn.naive_bayes import GaussianNB

from tutor.grading import SCIKIT_LEARN, Choice, Exercise, Knob, playground, within
from tutor.kit import CLASS_SHAPES, SPECIES, map_with_test_score, penguin_species, scatter_groups, split_shape

SHARES = np.array([146, 68, 119]) / 333


@cache
def penguins():
    return penguin_species("bill_length_mm", "flipper_length_mm")


def clouds(rng, classes, columns):
    """Overlapping classes of unequal size and spread, shuffled, with gaps between their labels."""
    groups = rng.permutation(np.repeat(np.arange(classes), 8 + 7 * rng.permutation(classes)))
    centers, spreads = rng.uniform(-1, 1, (classes, columns)), rng.uniform(1, 3, (classes, columns))
    return rng.normal(centers[groups], spreads[groups]), 2 * groups + 1


def class_bars(ax, labels, chances, title, of_penguins):
    ax.bar(SPECIES if of_penguins else [f"class {label}" for label in labels], chances)
    ax.set(ylabel="your posterior", ylim=(0, max(1, np.max(chances))), title=title)


bayes_rule = Exercise("bayes-rule")
bayes_rule.slip(
    "scores / scores.sum()", "scores", "Those are the scores. Divide by their sum, so that they add up to 1."
)
bayes_rule.slip(
    "priors * likelihoods", "likelihoods", "The priors are left out. Multiply each likelihood by its prior."
)
bayes_rule.slip("priors * likelihoods", "priors + likelihoods", "You add the prior and the likelihood. Multiply them.")
bayes_rule.slip(
    "scores.sum()", "likelihoods.sum()", "You divide by the sum of the likelihoods. Use that of the scores."
)
bayes_rule.slip("scores.sum()", "len(scores)", "You divide by the number of classes. Divide by the sum of the scores.")
bayes_rule.slip(
    "priors * likelihoods", "priors @ likelihoods", "`@` adds the products up. Use `*` to keep one for each class."
)


@bayes_rule.cases
def clues(rng):
    yield SHARES, np.array([9 / 146, 20 / 68, 1])
    yield np.array([0.2, 0.8]), np.array([0.6, 0.1])
    for classes in (3, 5):
        yield rng.dirichlet(np.full(classes, 3)), rng.uniform(0.05, 1, classes)


@bayes_rule.picture
def their_posteriors(ax, priors, likelihoods, result):
    title = f"these add up to {np.sum(result):.2f}"
    class_bars(ax, range(len(priors)), result, title, np.array_equal(priors, SHARES))


@playground(flipper=Knob(175, 230, step=1, start=192), chinstraps=Knob(0.05, 0.6, step=0.05, start=0.2))
def weigh_the_bells(ax, flipper, chinstraps):
    X, y = penguins()
    priors = np.bincount(y) * (1 - chinstraps) / (y != 1).sum()
    priors[1] = chinstraps
    lengths = np.arange(170, 236)
    model = GaussianNB(priors=priors).fit(X[:, 1:], y)
    for name, curve in zip(SPECIES, np.exp(model.predict_joint_log_proba(lengths[:, None])).T, strict=True):
        ax.plot(lengths, curve, label=name)
    ax.axvline(flipper, color="gray")
    chances = model.predict_proba([[flipper]])[0]
    title = ", ".join(f"{name} {chance:.2f}" for name, chance in zip(SPECIES, chances, strict=True))
    ax.set(title=title, xlabel="flipper length (mm)", ylabel="prior * density", ylim=(0, 0.036))
    ax.legend()


# GaussianNB adds a trace to each variance, and so may a learner who has read about it.
by_hand = Exercise("by-hand", without=SCIKIT_LEARN, same=within(1e-4, 1e-6))
by_hand.slip("prior * heights", "heights", "The priors are left out. Multiply each score by the class's share of rows.")
by_hand.slip(".prod()", ".sum()", "You add the features' heights. Naive Bayes multiplies them: use `.prod()`.")
by_hand.slip("own.var(", "own.std(", "`bell` gets the standard deviation, but it expects the variance: use `.var`.")
by_hand.slip("own.var(", "X.var(", "Every class gets the variance of all the rows. Use the class's own rows.")
by_hand.slip("own.var(axis=0)", "own.var(axis=0, ddof=1)", "Your variance divides by n - 1. Here it divides by n.")
by_hand.slip("(axis=0)", "()", "One mean and variance cover all the features. Use `axis=0` to get one for each column.")
by_hand.slip("mean(axis=0)", "mean()", "One mean covers all the features. Use `axis=0` to get one for each column.")
by_hand.slip("var(axis=0)", "var()", "One variance covers all the features. Use `axis=0` to get one for each column.")
by_hand.slip("own.mean(", "X.mean(", "Every class gets the mean of all the rows. Use the class's own rows.")
by_hand.slip(
    "prior * heights.prod()",
    "(prior * heights).prod()",
    "The prior is multiplied in once for every feature. Take the product of the heights first, then times the prior.",
)
by_hand.slip(" / sum(scores)", "", "Those are the scores. Divide by their sum, so that they add up to 1.")
by_hand.equivalent("len(own) * len(X)", "The number of rows is the same for all the classes, so it cancels.")
by_hand.equivalent("bell(own.mean(axis=0), row", "A bell is symmetric, so the value and the mean can trade places.")


@by_hand.cases
def newcomers(rng):
    yield *penguins(), np.array([44.0, 197])
    yield np.array([[0.0], [2], [4], [6]]), np.array([0, 0, 1, 1]), np.array([2.5])
    for classes, columns in ((2, 3), (4, 2)):
        yield *clouds(rng, classes, columns), rng.normal(0, 1, columns)


@by_hand.picture
def their_chances(ax, X, y, row, result):
    title = "new row: " + ", ".join(f"{value:.3g}" for value in row)
    class_bars(ax, np.unique(y), result, title, np.array_equal(y, penguins()[1]))


@playground(shape=Choice(*CLASS_SHAPES))
def three_shapes(ax, shape):
    train, test = split_shape(shape)
    map_with_test_score(ax, GaussianNB().fit(*train).predict, train, test)
    ax.set(xlabel="feature 0", ylabel="feature 1")


new_island = Exercise("new-island")
new_island.slip("priors=census / census.sum()", "", "These are the old records' priors. Pass the island's as `priors`.")
new_island.slip(" / census.sum()", "", "`priors` takes shares that add up to 1. Divide the counts by their sum.")
new_island.slip("predict(X_new)", "predict(X)", "These are predictions for the training rows. Predict `X_new`.")


@new_island.cases
def islands(rng):
    X, y = penguins()
    yield X[::2], y[::2], np.array([20, 400, 80]), X[1::2]
    yield np.array([[0.0], [2], [4], [6]]), np.array([0, 0, 1, 1]), np.array([1, 99]), np.array([[0.0], [2.5], [5]])
    for classes, columns in ((2, 1), (4, 3)):
        yield *clouds(rng, classes, columns), rng.integers(20, 90, classes), rng.normal(0, 3, (150, columns))


@new_island.picture
def their_labels(ax, X, y, census, X_new, result):
    if X_new.shape[1] == 2:
        scatter_groups(ax, X_new, result, names=SPECIES)
        ax.set(xlabel="bill (mm)", ylabel="flipper (mm)", title="your labels on an island of 80% Chinstraps")


spam_filter = Exercise("spam-filter")
spam_filter.slip("[:, 1]", "[:, 0]", "That is the probability of a real message. Spam is class 1, so take column 1.")
spam_filter.slip(
    "bag.transform",
    "bag.fit_transform",
    "The bag is fitted again on the new messages, which changes its columns. Only `transform` them.",
)
spam_filter.slip(
    "predict_proba(counts)[:, 1]",
    "predict(counts)",
    "Those are classes, 0 or 1. Use `predict_proba` to get the probabilities.",
)
spam_filter.slip("[:, 1]", "[1]", "`[1]` picks the row of one message. For class 1 of every message, use `[:, 1]`.")
spam_filter.slip(
    "bag.fit_transform(texts)",
    "bag.fit([*texts, *new_texts]).transform(texts)",
    "The bag also learns words from the new messages, which shifts every share. Fit it on `texts` alone.",
)


@spam_filter.cases
def inboxes(rng):
    texts = ["win free cash", "free cash now", "win cash", "lab lunch now", "free lunch", "lab notes"]
    yield texts, np.array([1, 1, 1, 0, 0, 0]), ["win cash now", "free coffee", "lunch notes"]
    yield ["win cash", "lab"], np.array([1, 0]), ["cash"]
    words = ["prize", "offer", "today", "exam", "draft", "thanks", "urgent", "call"]
    messages = [" ".join(rng.choice(words, rng.integers(2, 7))) for _ in range(20)]
    yield messages[:15], rng.permutation(np.arange(15) % 2), [*messages[15:], "unheard of offer"]


@spam_filter.picture
def their_verdicts(ax, texts, y, new_texts, result):
    if len(new_texts) <= 3:
        ax.bar(new_texts, result)
        ax.set(ylabel="chance of spam", ylim=(0, 1), title="your filter")
