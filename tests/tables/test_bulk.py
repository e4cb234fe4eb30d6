"""The bulk reader gives exactly what `float` and the cell-by-cell reader give."""

import random

import numpy as np
import pytest

from mlpstudio.errors import StudioError
from mlpstudio.tables import body, grid, limits
from mlpstudio.tables.bulk import find_cells
from mlpstudio.tables.reader import read_text


def bare(texts, decimal="."):
    return find_cells("\n".join(texts) + "\n", ";", 1).bare_numbers([decimal])[:, 0]


def test_numbers_round_as_float_does():
    rng = random.Random(0)
    texts = ["9007199254740993", "4503599627370497.5", "-0.0", ".5", "5.", "0." + "0" * 20 + "1"]
    for _ in range(50_000):
        digits = "0" * rng.randrange(4) + str(rng.randrange(10 ** rng.randint(1, 18)))
        at = rng.randint(0, len(digits))
        texts.append(f"{rng.choice(['', '-'])}{digits[:at]}.{digits[at:]}")
    assert bare(texts).tobytes() == np.array([float(text) for text in texts]).tobytes()


def test_all_else_is_left_to_the_scans():
    texts = ["", "-", ".", "-.", "1-", "1.2.3", "--1", "1e5", "1 ", "1,5", "é1", "9" * 19, "1" * 40]
    assert np.isnan(bare(texts)).all()
    np.testing.assert_array_equal(bare(["1.5", " 15"], ""), [np.nan, 15])


@pytest.mark.parametrize("block", ["1,2,3\n4\n", '"a\nb",1\n', '5",6"\n', '"a""b",1\n', '",1\n'])
def test_untidy_blocks_are_declined(block):
    assert find_cells(block, ",", 2) is None


@pytest.mark.parametrize("seed", range(30))
def test_a_file_reads_the_same_without_it(seed, monkeypatch):
    rng = random.Random(seed)
    separator, decimal = rng.choice([",.", ";,", "\t.", "\t,", ",,"])
    quote = '"' if separator == decimal or seed % 3 == 0 else ""
    odd = ["", "", "NA", "#N/A", "oops", "(5)", "1e-05", " 7 ", " -8", " ", "1 000", "5%", "é"]

    def cell(places):
        number = f"{rng.gauss(0, 50):.{places}f}".replace(".", decimal)
        return rng.choice(odd) if rng.random() < 0.02 else number

    rows = [[cell(0), cell(3), cell(15), rng.choice(["é", "b", ""])] for _ in range(1500)]
    for extra in (list("abcd"), [""] * 4, ["# a", "1", "2", "3"], ["1"]):
        rows.insert(rng.randrange(len(rows)), extra)
    lines = [separator.join(quote + text + quote for text in row) for row in [list("abcd"), *rows]]
    monkeypatch.setattr(grid, "BLOCK_LENGTH", 1000)
    quick = read_text("\n".join(lines))
    monkeypatch.setattr(body, "find_cells", lambda *_: None)
    slow = read_text("\n".join(lines))
    assert (quick.notes, quick.options) == (slow.notes, slow.options)
    for ours, theirs in zip(quick.columns, slow.columns, strict=True):
        np.testing.assert_array_equal(ours.values, theirs.values)
        assert ours.categories == theirs.categories


def test_too_many_texts_are_refused_before_they_are_read(monkeypatch):
    text = "a,b,n\n" + "".join(f"a{i},b{i % 20_000},{i}\n" for i in range(60_000))
    monkeypatch.setattr(limits, "MAX_TEXTS", 80_000)
    assert read_text(text).rows == 60_000
    monkeypatch.setattr(limits, "MAX_TEXTS", 79_000)
    shares = []
    with pytest.raises(StudioError, match="79,000 different texts"):
        read_text(text, progress=shares.append)
    assert max(shares) < 0.25
