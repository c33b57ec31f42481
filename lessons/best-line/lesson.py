from tutor.grading import LINE_FITTERS, Exercise, Knob, playground
from tutor.kit import HOURS, SCORE, line_and_residuals

fit_line = Exercise("fit-line", parts=("slope", "intercept"), without=LINE_FITTERS)
fit_line.slip("(dx**2)", "(dy**2)", "Your slope predicts x from y. Divide by the spread of x, not of y.")


@fit_line.cases
def noisy_lines(rng):
    yield HOURS, SCORE
    for rows in (2, 30, 200):
        x = rng.normal(10, 3, rows)
        yield x, rng.uniform(-3, 3) * x + rng.normal(5, 2, rows)


@fit_line.mistake("Your slope suits a line through (0, 0). Subtract the means before you multiply.")
def not_centered(x, y):
    slope = (x * y).sum() / (x**2).sum()
    return slope, y.mean() - slope * x.mean()


@fit_line.picture
def their_line(ax, x, y, result):
    line_and_residuals(ax, x, y, *result)


@playground(slope=Knob(0, 3, step=0.1, start=1), intercept=Knob(0, 8, step=0.1, start=6))
def try_a_line(ax, slope, intercept):
    line_and_residuals(ax, HOURS, SCORE, slope, intercept)
    ax.set_title(f"sum of squared residuals: {((intercept + slope * HOURS - SCORE) ** 2).sum():.2f}")
