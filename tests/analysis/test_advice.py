import pytest

from mlpstudio import Model
from mlpstudio.analysis.diagnosis.advice import design_notes
from mlpstudio.data.source import SOURCES
from support import model_of


def test_no_starting_network_draws_a_remark():
    assert not any(design_notes(Model(source)) for source in SOURCES)


@pytest.mark.parametrize(
    ("source", "path", "value", "at_fault"),
    [
        ("xor", "network.hidden.0.activation", "identity", "network.hidden"),
        ("xor", "network.initializer.kind", "zeros", None),
        ("sine", "network.output_activation", "relu", None),
        ("xor", "training.learning_rate", 0, None),
        ("xor", "training.learning_rate", 5, None),
        ("xor", "stopping.patience", 5, None),
    ],
)
def test_a_setting_that_cannot_work_well_is_the_one_remarked_on(source, path, value, at_fault):
    assert list(design_notes(model_of(source, {path: value}))) == [at_fault or path]
