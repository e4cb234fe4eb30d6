import numpy as np
from numpy.testing import assert_allclose

from mlpstudio import Dataset, Model
from mlpstudio.analysis.columns import MAX_BARS, class_balance, histogram
from mlpstudio.data.dataset import Input, Schema
from support import coloured_sizes


def histogram_of(values, column=0):
    model = Model(Dataset.from_arrays(values, np.arange(len(values)), classify=False))
    return histogram(model, np.arange(len(values)), column)


def test_numbers_fall_into_equal_bars_and_gaps_are_counted_apart():
    bars = histogram_of([0, 0.5, 1, 2.5, 5, np.nan])
    assert_allclose(bars.edges, [0, 1, 2, 3, 4, 5])
    assert (bars.counts.tolist(), bars.missing, bars.labels) == ([[2, 1, 1, 0, 1]], 1, ())


def test_whole_numbers_get_bars_of_equally_many_values():
    assert histogram_of([3, 3, 5]).counts.tolist() == [[2, 0, 1]]
    assert set(histogram_of(np.arange(1000)).counts[0, :-1]) == {50}


def test_a_constant_an_empty_column_and_a_number_target():
    assert histogram_of([0.3, 0.3]).counts.tolist() == [[2]]
    assert histogram_of([np.nan, np.nan]).counts.tolist() == [[0]]
    assert histogram_of([7, 7, 7], column=1).counts.tolist() == [[1, 1, 1]]


def test_categories_and_classes_are_counted_by_class():
    model, rows = Model(coloured_sizes(), validation_share=0.25), np.arange(60)
    colours, ripe = histogram(model, rows, 1), histogram(model, rows, 2)
    assert colours.labels == ("blue", "green", "red")
    assert colours.counts.tolist() == [[20, 20, 0], [0, 0, 20]]
    assert (ripe.labels, ripe.counts.tolist()) == (("no", "yes"), [[40, 0], [0, 20]])
    assert class_balance(model, model.split.validation).tolist() == [10, 5]


def test_rare_categories_share_the_last_bar():
    town = Input(name="town", kind="category", categories=tuple(f"t{n}" for n in range(100)))
    x = np.append(np.arange(100.0), [99, 99])[:, None]
    model = Model(Dataset(Schema(name="towns", inputs=(town,), targets=("y",)), x, x))
    bars = histogram(model, np.arange(102), 0)
    assert (len(bars.labels), bars.labels[0], bars.labels[-1]) == (MAX_BARS, "t99", "(61 others)")
    assert bars.counts[0, [0, -1]].tolist() == [3, 61]
