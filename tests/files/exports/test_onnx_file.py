import json

import numpy as np
import onnx
import onnxruntime
import pytest

from files.exports.export_cases import AWKWARD, BUILDERS, CORNER_ANSWERS, case_named
from mlpstudio.files.exports import export


def answers_of(case, folder):
    """Feeds the rows by what the file itself says about its inputs."""
    path = folder / "model.onnx"
    export(case.model, "onnx", path)
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    about = {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}
    names, feed = case.model.dataset.schema.input_names, {}
    if about["numbers"]:
        feed["numbers"] = case.x[:, [names.index(name) for name in about["numbers"]]]
    if about["categories"]:
        texts = [[row[name] or "" for name in about["categories"]] for row in case.raw_rows()]
        feed["categories"] = np.array(texts, object)
    return session.run(None, feed), about


@pytest.mark.parametrize("name", BUILDERS)
def test_onnx_runtime_answers_as_the_model_does(name, tmp_path):
    case = case_named(name)
    case.check(*answers_of(case, tmp_path)[0])


def test_the_top_right_class_keeps_its_name_and_place(tmp_path):
    (labels, _), about = answers_of(case_named("corner"), tmp_path)
    assert labels.tolist() == CORNER_ANSWERS
    assert about["classes"] == ["ant", "zebra"]


def test_awkward_text_comes_through(tmp_path):
    (labels, _), about = answers_of(case_named("awkward"), tmp_path)
    assert labels.tolist() == about["classes"] == about["levels"][0] == list(AWKWARD)
    assert about["categories"] + about["numbers"] == list(AWKWARD)


def test_an_eighth_on_top_of_a_billion_changes_the_answer(tmp_path):
    (answers,), _ = answers_of(case_named("large offset"), tmp_path)
    assert abs(answers[1] - answers[0]) > 0.01


def test_the_metadata_describes_the_columns(tmp_path):
    assert answers_of(case_named("one target"), tmp_path)[1] == {
        "data": "mixed",
        "numbers": ["Size", "day", "constant"],
        "dates": ["day"],
        "units": {},
        "categories": ["colour", "rooms"],
        "levels": [["blue", "green", "red"], ["1", "2"]],
        "targets": ["answer"],
        "classes": [],
        "cutoffs": None,
        "text": {
            "Name of the data": ["mixed"],
            "Column names": ["Size", "colour", "day", "constant", "rooms", "answer"],
            "Categories of colour": ["blue", "green", "red"],
            "Categories of rooms": ["1", "2"],
        },
    }
