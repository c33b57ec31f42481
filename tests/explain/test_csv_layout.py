import random

import pytest

from tutor.explain.csv_layout import Layout, sniff


@pytest.mark.parametrize("seed", range(40))
def test_the_layout_that_a_file_was_written_with_is_found(seed):
    draw = random.Random(seed)
    separator = draw.choice(";\t|,")
    comma = separator != "," and draw.random() < 0.5
    header = ("height", "body mass", "age", "pay")[: draw.randint(2, 4)]
    padding = separator * (len(header) - 1) * draw.randint(0, 1)
    titles = [title + padding for title in ("Survey of 2024", "Second wave")[: draw.randint(0, 2)]]
    rows = [[f"{draw.uniform(-9, 99):.2f}".replace(".", "," if comma else ".") for _ in header] for _ in range(5)]
    text = "\n".join([*titles, *map(separator.join, [header, *rows])])
    assert sniff(text) == Layout(separator, len(titles), header, comma)


@pytest.mark.parametrize("text", ["", "mass\n1.5\n2\n", "mass\n1,5\n2,5\n", "review\na good film\nthe worst film\n"])
def test_a_single_column_has_no_layout(text):
    assert sniff(text) is None
