import numpy as np
from numpy.testing import assert_allclose

from mlpstudio import Model
from mlpstudio.analysis.neuron_curves import adds_up_to_the_answer, terms

X = np.linspace(-3, 3, 7)[:, None]


def test_the_curves_add_up_to_the_prediction_in_the_targets_units():
    model = Model("sine", hidden=(4, 3))
    model.train(5)
    found = terms(model, model.network, model.preparation.features(X))
    assert found.curves.shape == (3, 7)
    assert_allclose(found.total(), model.predict(X), atol=1e-5)


def test_relu_hinges_worked_by_hand():
    model = Model("sine", hidden=(2,), activation="relu", scale=False)
    model.network.parameters[:] = [1, -1, 0, -1, 2, 3, 0.5]
    found = terms(model, model.network, X)
    assert found.curves.tolist() == [[0, 0, 0, 0, 2, 4, 6], [6, 3, 0, 0, 0, 0, 0]]
    assert found.total(1).tolist() == [0.5, 0.5, 0.5, 0.5, 2.5, 4.5, 6.5]


def test_under_a_bent_output_they_add_up_to_its_sum():
    model = Model("sine", hidden=(3,), output_activation="tanh")
    assert not adds_up_to_the_answer(model)
    total = terms(model, model.network, X).total()
    assert_allclose(np.tanh(total), model.network.predict(X)[:, 0], atol=1e-6)
