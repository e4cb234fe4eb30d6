import runpy

import pytest

from mlpstudio import Model, load, save
from mlpstudio.cli.main import run
from mlpstudio.files.exports import FORMATS


@pytest.fixture
def network(tmp_path):
    model = Model("iris")
    model.train(30)
    save(model, tmp_path / "iris.mlp")
    return tmp_path / "iris.mlp"


def export(*arguments):
    return run(["export", *map(str, arguments)], open_window=None)


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_is_written_and_can_be_written_again(kind, network, capsys):
    output = network.with_suffix(FORMATS[kind].suffix)
    output.write_text("old")
    assert export(network, "--to", kind, "-o", output) == 0
    assert output.stat().st_size > 500
    assert capsys.readouterr().out == f"Replaced {output}\n"


def test_the_export_answers_as_the_saved_network_does(network):
    export(network, "--to", "python", "-o", network.with_suffix(".py"))
    predict, model = runpy.run_path(network.with_suffix(".py"))["predict"], load(network)
    rows = [dict(zip(model.dataset.schema.input_names, row)) for row in model.dataset.x]
    assert list(map(predict, rows)) == model.predict(model.dataset.x).tolist()


def test_it_never_overwrites_its_input(network, capsys):
    before, alias = network.read_bytes(), network.with_suffix(".onnx")
    alias.hardlink_to(network)
    for output in network, alias:
        assert export(network, "--to", "onnx", "-o", output) == 2
        assert "a file that is being read" in capsys.readouterr().err
    assert network.read_bytes() == before


def test_it_does_not_overwrite_another_kind_of_file(network, capsys):
    table = network.with_suffix(".csv")
    table.write_text("my data")
    assert export(network, "--to", "python", "-o", table) == 2
    assert "not a .py file" in capsys.readouterr().err
    assert table.read_text() == "my data"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("iris.mlp --to pdf -o out", "invalid choice"),
        ("iris.mlp --to onnx", "-o/--output"),
        ("absent.mlp --to onnx -o out", "Cannot open absent.mlp"),
        ("iris.mlp --to onnx -o nowhere/out", "its folder does not exist"),
    ],
)
def test_a_mistake_gets_one_sentence(arguments, message, network, capsys, monkeypatch):
    monkeypatch.chdir(network.parent)
    assert export(*arguments.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
