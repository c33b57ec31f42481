from functools import cache
from itertools import permutations

import pandas as pd

from tutor.grading import Choice, Exercise, Knob, any_order, playground, table

SHOP = pd.DataFrame({"bread": [1, 1, 1, 0], "jam": [1, 0, 0, 0], "tea": [1, 1, 0, 0]}) == 1


@cache
def animals():
    return table("zoo").drop(columns=["name", "legs", "type"]) == 1


def random_baskets(rng, rows):
    """Five items, each with a popularity of its own, and one basket that holds them all."""
    held = rng.random((rows, 5)) < rng.permutation([0.3, 0.45, 0.6, 0.7, 0.85])
    held[0] = True
    return pd.DataFrame(held, columns=["rice", "beans", "salt", "oil", "lime"])


def draw_rules(ax, labels, lifts):
    ax.barh(labels[::-1], lifts[::-1])
    ax.axvline(1, color="gray", label="no link")
    ax.set_xlabel("lift")
    ax.legend()


support = Exercise("support")
support.slip(".all(", ".any(", "That counts baskets with any one of the items. They must hold every one: use `all`.")
support.slip(".mean()", ".sum()", "That is the number of baskets. Support is their share: take the mean.")
support.slip("axis=1", "axis=0", "That asks whether an item is in every basket. To ask about each row, use `axis=1`.")
support.slip("[items]", "", "That asks for every item in the table. Keep only the columns in `items` first.")
support.slip(
    "baskets[items].all(axis=1)",
    "baskets[items].mean().prod()",
    "Multiplying the items' supports assumes that they are unrelated. Count the baskets that hold them all.",
)


@support.cases
def itemsets(rng):
    yield animals(), ["hair", "milk"]
    yield SHOP, ["bread", "tea"]
    for size in (1, 2, 3):
        baskets = random_baskets(rng, 30 + size)
        yield baskets, rng.permutation(baskets.columns)[:size].tolist()


@support.picture
def alone_and_together(ax, baskets, items, share):
    ax.bar([*items, "yours, together"], [*baskets[items].mean(), share], color=["C0"] * len(items) + ["C1"])
    ax.set(ylabel="support", title="together can be no higher than any one alone")


weigh = Exercise("weigh", parts=("confidence", "lift"))
weigh.slip(
    "both / support(baskets, left)\n    lift = confidence / support(baskets, right)",
    "both / support(baskets, right)\n    lift = confidence / support(baskets, left)",
    "That is the confidence of the rule turned around. Divide by the support of `left`.",
)
weigh.slip(
    "confidence / support(baskets, right)",
    "confidence / support(baskets, left)",
    "The confidence is right. For the lift, divide it by the support of `right`, not of `left`.",
)
weigh.slip(
    "lift = confidence /", "lift = both /", "The confidence is right. For the lift, divide that, not the joint support."
)
weigh.slip(
    "support(baskets, left + right)",
    "support(baskets, left) * support(baskets, right)",
    "Multiplying two supports assumes that the sides are unrelated. Count them together: `left + right`.",
)
weigh.slip(
    "support(baskets, left + right)",
    "support(baskets, left) + support(baskets, right)",
    "You add two supports. Join the two lists instead, and take the support of `left + right`.",
)


@weigh.cases
def rules(rng):
    yield animals(), ["aquatic", "toothed"], ["fins"]
    yield SHOP, ["bread"], ["tea"]
    for split, end in ((1, 3), (2, 4)):
        baskets = random_baskets(rng, 40)
        items = rng.permutation(baskets.columns).tolist()
        yield baskets, items[:split], items[split:end]


@weigh.picture
def against_all_baskets(ax, baskets, left, right, result):
    confidence, lift = result
    ax.bar(["all baskets", "your confidence"], [baskets[right].all(axis=1).mean(), confidence], color=["C0", "C1"])
    given, expected = ", ".join(left), ", ".join(right)
    ax.set(ylabel=f"share with {expected}", title=f"{given} -> {expected}: your lift is {lift:.2f}")


@cache
def zoo_rules():
    """(lift, confidence, support, label), with the highest lift first."""
    traits, found = animals(), []
    for a, b in permutations(traits, 2):
        both = (traits[a] & traits[b]).mean()
        confidence = both / traits[a].mean()
        found.append((round(confidence / traits[b].mean(), 9), confidence, both, f"{a} -> {b}"))
    return sorted(found, reverse=True)


@playground(
    support=Choice(0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, start=0.5), confidence=Knob(0.5, 1, step=0.1, start=0.8)
)
def ranked_rules(ax, support, confidence):
    kept = [(label, lift) for lift, sure, share, label in zoo_rules() if share >= support and sure >= confidence - 1e-9]
    draw_rules(ax, [label for label, _ in kept[:6]], [lift for _, lift in kept[:6]])
    ax.set(xlim=(0, 3.5), title=f"rules that pass: {len(kept)}")


mine = Exercise("mine", same=any_order)
RARE = "Rules that are too rare still get through. Test the support of the two items together: `both`."
mine.slip("if both >=", "if baskets[a].mean() >=", RARE)
mine.slip("if both >=", "if baskets[b].mean() >=", RARE)
mine.slip(
    "both / baskets[a].mean()",
    "both / baskets[b].mean()",
    "You divide by the support of `b` twice. The confidence was right: `both` over the support of `a`.",
)
mine.slip(
    "baskets[b].mean()))",
    "baskets[a].mean()))",
    "The right rules are kept, but their lifts are wrong. Divide the confidence by the support of `b`, the right side.",
)
mine.slip(">=", ">", "A rule whose support equals `min_support` counts too. Use `>=`.")
mine.slip(" / baskets[b].mean()", "", "Those are confidences. For the lift, divide by the support of `b`.")


@mine.mistake(
    "Both faults are there: the `if` tests the support of `a` alone, and the lift divides by the wrong side's."
)
def as_given(baskets, min_support):
    pairs = [(a, b) for a, b in permutations(baskets, 2) if baskets[a].mean() >= min_support]
    return [(a, b, (baskets[a] & baskets[b]).mean() / baskets[a].mean() ** 2) for a, b in pairs]


@mine.cases
def shops(rng):
    yield animals()[["hair", "milk", "feathers", "airborne", "aquatic", "fins"]], 0.05
    yield SHOP, 0.5
    yield random_baskets(rng, 37), rng.uniform(0.2, 0.3)


@mine.picture
def their_best_rules(ax, baskets, min_support, found):
    best = sorted(found, key=lambda rule: -rule[2])[:6]
    draw_rules(ax, [f"{a} -> {b}" for a, b, _ in best], [lift for _, _, lift in best])
    ax.set_title(f"the best of your {len(found)} rules")
