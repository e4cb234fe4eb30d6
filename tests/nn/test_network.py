import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio import Layer, Network, StudioError
from mlpstudio.nn.activations import ACTIVATIONS
from support import XOR_X, assert_one_sentence, line, network_from, repeatable, textbook_outputs


def small(**options):
    return Network(2, [Layer(2, "tanh"), Layer(1, "sigmoid")], **options)


def test_hand_set_weights_compute_xor():
    hidden = {"activation": "relu", "weights": [[1, 1], [1, 1]], "biases": [0, -1]}
    output = {"activation": "identity", "weights": [[1], [-2]], "biases": [0]}
    assert network_from([hidden, output]).predict(XOR_X).tolist() == [[0], [1], [1], [0]]


@repeatable
@given(
    st.lists(
        st.tuples(st.integers(2, 5), st.sampled_from(list(ACTIVATIONS))), min_size=1, max_size=5
    )
)
def test_any_stack_of_layers_predicts_as_the_textbook_does(designs):
    layers = [Layer(*design, bias_initializer="normal") for design in designs]
    network = Network(2, layers, dtype="float64")
    assert_allclose(network.predict(XOR_X), textbook_outputs(network, XOR_X), atol=1e-12)


def test_all_nine_parameters_of_a_2_2_1_network_can_be_inspected():
    network = small()
    network.parameters[:] = np.arange(9)
    arrays = [array for layer in network.layers for array in (layer.weights, layer.biases)]
    assert [array.shape for array in arrays] == [(2, 2), (2,), (2, 1), (1,)]
    assert sorted(value for array in arrays for value in array.flat) == list(range(9))


def test_assigning_weights_and_biases_changes_the_network():
    network = line()
    network.layers[0].weights = [[3]]
    network.layers[0].biases = [1]
    assert network.predict([[2]]).item() == 7


def test_the_seed_alone_decides_the_starting_weights():
    assert_array_equal(small(seed=4).parameters, small(seed=4).parameters)
    assert not np.array_equal(small(seed=4).parameters, small(seed=5).parameters)


@pytest.mark.parametrize("dtype", ["float32", "float64", np.float32, np.float64])
def test_outputs_come_in_the_chosen_precision(dtype):
    assert small(dtype=dtype).predict(XOR_X).dtype == dtype


def test_sizes_and_seeds_may_be_numpy_integers():
    assert Network(np.int64(2), [Layer(np.int32(3))], seed=np.int64(1)).shape == (2, 3)


@pytest.mark.parametrize("duplicate", [Network.copy, copy.deepcopy])
def test_a_copy_has_working_weights_of_its_own(duplicate):
    network = line(2)
    twin = duplicate(network)
    twin.parameters[:] = 5, 1
    assert (network.predict([1]).item(), twin.predict([1]).item()) == (2, 6)


def test_a_layer_used_twice_does_not_share_weights():
    layer = Layer(2, "tanh")
    first = Network(2, [layer, layer])
    before = first.predict(XOR_X)
    Network(2, [layer], seed=1).parameters[:] = 0
    assert not np.shares_memory(first.layers[0].weights, first.layers[1].weights)
    assert_array_equal(first.predict(XOR_X), before)


def test_predicting_more_rows_than_a_chunk():
    network = Network(2, [Layer(200, "relu"), Layer(2)], dtype="float64")
    x = np.random.default_rng(0).normal(size=(2 * network.chunk_size + 3, 2))
    assert_allclose(network.predict(x), textbook_outputs(network, x), atol=1e-12)


def test_a_flat_list_is_one_row_or_the_column_of_a_single_input():
    assert small().predict([1, 2]).shape == (1, 1)
    assert line(2).predict([1, 2, 3]).tolist() == [[2], [4], [6]]


def test_predictions_ignore_dropout():
    network = Network(2, [Layer(8, "tanh", dropout=0.5), Layer(1)], dtype="float64")
    assert_allclose(network.predict(XOR_X), textbook_outputs(network, XOR_X), atol=1e-12)


def test_dropout_drops_its_share_and_keeps_the_mean():
    network = Network(1, [Layer(100, dropout=0.3), Layer(1)])
    network.layers[0].weights = 1
    signals = network.forward(np.ones((1, 500), np.float32), random=np.random.default_rng(0))
    passed_on = signals[1].inputs
    assert (passed_on == 0).mean() == pytest.approx(0.3, abs=0.01)
    assert passed_on.mean() == pytest.approx(1, abs=0.015)


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        (lambda: Layer(0), "units"),
        (lambda: Layer(2.5), "units"),
        (lambda: Layer(2, "rleu"), "activation.*rleu.*relu"),
        (lambda: Layer(2, dropout=1), "dropout"),
        (lambda: Layer(1, "softmax"), "two units"),
        (lambda: Network(0, [Layer(1)]), "inputs"),
        (lambda: Network(2, []), "layers"),
        (lambda: Network(2, [Layer(1, dropout=0.5)]), "dropout"),
        (lambda: Network(8000, [Layer(8000)]), "parameters"),
        (lambda: small(seed=-1), "seed"),
        (lambda: small(dtype="float16"), "dtype"),
        (lambda: small().predict([[1, 2, 3]]), "2 inputs"),
        (lambda: small().predict([[1, 2], [3]]), "equal length"),
        (lambda: small().predict([["a", "b"]]), "numbers"),
    ],
)
def test_a_mistake_gets_one_sentence_that_names_it(mistake, named):
    with pytest.raises(StudioError, match=named) as refusal:
        mistake()
    assert_one_sentence(str(refusal.value))
