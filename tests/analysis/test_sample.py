import numpy as np
from numpy.testing import assert_array_equal

from mlpstudio import Model
from mlpstudio.analysis.sample import Sample
from support import model_of


def test_a_sample_is_repeatable_marks_validation_rows_and_hides_test_rows():
    model = model_of("moons", {"data.test_share": 0.25})
    sample = Sample(model, 100)
    assert (len(set(sample.rows)), sample.total) == (100, 300)
    assert_array_equal(sample.rows, Sample(model, 100).rows)
    assert_array_equal(sample.held_out, np.isin(sample.rows, model.split.validation))
    assert not np.isin(sample.rows, model.split.test).any()


def test_mistakes_come_from_the_real_predictions():
    model = Model("wine")
    sample = Sample(model, 500)
    actual = np.array(model.dataset.schema.classes)[sample.y]
    assert_array_equal(sample.mistakes(model.network), model.predict(sample.x) != actual)


def test_a_neurons_picture_shows_its_pixel_with_the_top_row_last():
    model = model_of("digits", {"network.hidden": [{"units": 1, "activation": "identity"}]})
    model.network.layers[0].weights[:] = np.eye(64)[
        :, [10]
    ]  # second row from the top, third across
    [picture] = Sample(model, 500).neuron_pictures(model.network, 8)[0]
    assert np.unravel_index(picture.argmax(), (8, 8)) == (6, 2)
