import numpy as np
from numpy.testing import assert_allclose

from mlpstudio import Dataset, Model
from mlpstudio.analysis.surface import Grid, Slice
from support import coloured_sizes, trained


def test_a_class_at_the_top_right_is_mapped_there():
    x = np.random.default_rng(0).uniform(-1, 1, (400, 2)) * [1, 100]
    model = trained(Dataset.from_arrays(x, (x > 0).all(axis=1), classify=True))
    grid = Grid(model, Slice.usual(model), 4, 2)
    assert grid.answers(model.network).argmax(axis=2).tolist() == [[0, 0, 0, 0], [0, 0, 1, 1]]
    inputs, *_, output = grid.neuron_maps(model.network)
    assert (output[0] > 0.5).tolist() == [[0, 0, 0, 0], [0, 0, 1, 1]]
    assert inputs[0, 0, 0] < inputs[0, 0, -1] and inputs[1, 0, 0] < inputs[1, -1, 0]


def test_a_curve_holds_the_models_own_predictions():
    model = trained("sine", epochs=3)
    grid = Grid(model, Slice.usual(model), 9, 9)
    assert_allclose(grid.answers(model.network)[0, :, 0], model.predict(grid.across), atol=1e-5)


def test_the_usual_slice_runs_along_the_telling_inputs_through_the_medians():
    model = Model("iris")
    view = Slice.usual(model)
    assert (view.across, view.up) == (2, 3)
    assert_allclose(view.held, np.median(model.dataset.x[model.split.train], axis=0))


def test_a_category_axis_holds_only_its_codes():
    model = Model(coloured_sizes())
    assert Grid(model, Slice(1, 0, (0, 0)), 6, 2).across.tolist() == [0, 0, 1, 1, 2, 2]
