import runpy
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest

from files.exports.export_cases import activation, case_named, mixed, trained
from mlpstudio import Dataset, StudioError
from mlpstudio.files.exports import FORMATS, export
from mlpstudio.nn.activations import ACTIVATIONS, Tanh


def test_the_package_and_its_text_helper_load_no_writer():
    code = "import sys, mlpstudio.files.exports.spreadsheet_text; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"onnx", "xlsxwriter", "numpy"} & set(loaded)


@pytest.mark.parametrize("kind", FORMATS)
def test_exporting_writes_one_file_and_leaves_the_model_alone(kind, tmp_path):
    model = case_named("many classes").model
    before = model.network.parameters.copy()
    export(model, kind, str(tmp_path / "out"))
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert (model.network.parameters == before).all()


def test_a_new_activation_needs_no_export_code(monkeypatch, tmp_path):
    class Bump(Tanh):
        key, formula = "bump", "exp(-z**2) / sqrt(4)"

        def forward(self, z, out):
            out[...] = np.exp(-z * z) / 2

    monkeypatch.setitem(ACTIVATIONS, "bump", Bump)
    case = activation("bump")
    for kind in "onnx", "python":
        export(case.model, kind, tmp_path / kind)
    case.check(*onnxruntime.InferenceSession(tmp_path / "onnx").run(None, {"numbers": case.x}))
    case.check(list(map(runpy.run_path(tmp_path / "python")["predict"], case.raw_rows())))


@pytest.mark.parametrize("kind", ["xlsx", "python"])
def test_a_network_too_large_is_refused_and_the_old_file_kept(kind, tmp_path):
    dataset = Dataset.from_arrays(np.arange(4), np.arange(4), classify=False)
    model = trained(dataset, {"network.hidden": [{"units": 1000, "activation": "relu"}] * 2}, 0)
    (tmp_path / "out").write_text("old")
    with pytest.raises(StudioError, match=r"1,004,001 parameters.* at most 1,000,000.* ONNX"):
        export(model, kind, tmp_path / "out")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_weight_that_is_not_finite_is_refused(tmp_path):
    model = mixed().model
    model.network.parameters[3] = np.inf
    with pytest.raises(StudioError, match="not a finite number"):
        export(model, "onnx", tmp_path / "out")


def test_python_refuses_columns_that_a_dict_cannot_tell_apart(tmp_path):
    dataset = Dataset.from_arrays(np.eye(4, 2), np.arange(4), classify=False, inputs=["a", "a"])
    with pytest.raises(StudioError, match="2 columns are named 'a'"):
        export(trained(dataset), "python", tmp_path / "out")


def test_an_unknown_kind_lists_the_choices(tmp_path):
    with pytest.raises(StudioError, match="onnx, python, torch, xlsx, weights, history"):
        export(case_named("corner").model, "pdf", tmp_path / "out")
