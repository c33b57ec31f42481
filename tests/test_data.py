"""The data sets give the figures that their sources give."""

from pathlib import Path

import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.linear_model import LinearRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

DATA = Path(__file__).parents[1] / "data"


def regression(X, y):
    model = LinearRegression().fit(X, y)
    return [model.intercept_, *model.coef_, model.score(X, y)]


def test_penguins_keep_their_gaps():
    penguins = pd.read_csv(DATA / "penguins.csv")
    assert (penguins.shape, len(penguins.dropna())) == ((344, 8), 333)
    assert "NA" not in (DATA / "penguins.csv").read_text()


def test_penguins_give_the_reference_line_and_clusters():
    penguins = pd.read_csv(DATA / "penguins.csv").dropna(subset="body_mass_g")
    line = regression(penguins[["flipper_length_mm"]], penguins["body_mass_g"])
    assert line == pytest.approx([-5780.831358, 49.685566, 0.758993], abs=1e-6)
    labels = KMeans(3, n_init=10, random_state=0).fit_predict(scale(penguins.iloc[:, 2:6]))
    assert adjusted_rand_score(penguins["species"], labels) == pytest.approx(0.793, abs=1e-3)


def test_words_are_complete_and_give_the_reference_weights():
    words = pd.read_csv(DATA / "words.csv")
    assert words.shape == words.dropna().shape == (4455, 8)
    assert words["word"].is_unique
    weights = regression(words[["visual", "haptic", "interoceptive"]], words["concreteness"])
    assert weights == pytest.approx([3.061580, 0.431445, 0.493445, -0.488549, 0.540138], abs=1e-6)
    assert regression(words.iloc[:, 2:], words["concreteness"])[-1] == pytest.approx(0.556709, abs=1e-6)


def test_zoo_gives_the_reference_rule_and_clusters():
    zoo = pd.read_csv(DATA / "zoo.csv")
    assert zoo.shape == zoo.dropna().shape == (101, 18)
    assert ((zoo["hair"] & zoo["milk"]).sum(), zoo["hair"].sum()) == (39, 43)
    labels = AgglomerativeClustering(7, linkage="average").fit_predict(zoo.loc[:, "hair":"catsize"])
    assert adjusted_rand_score(zoo["type"], labels) == pytest.approx(0.950, abs=1e-3)


@pytest.mark.parametrize("path", sorted(DATA.glob("*.csv")), ids=lambda path: path.name)
def test_every_file_and_column_is_documented(path):
    section = (DATA / "README.md").read_text().split(f"## {path.name}")[1].split("\n## ")[0]
    assert "creativecommons.org" in section
    assert [column for column in pd.read_csv(path) if f"`{column}`" not in section] == []
