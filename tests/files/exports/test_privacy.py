"""An export carries no more of the data than the network needs."""

import re
import zipfile

import pytest

from mlpstudio import Model, save
from mlpstudio.files.exports import FORMATS, export
from private_rows import KEPT, SECRETS, customers_file
from support import command, written


def everything_in(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes().decode(errors="replace")
    with zipfile.ZipFile(path) as book:
        return " ".join(book.read(name).decode() for name in book.namelist())


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("customers")
    header = ["name", "contact", "age", "town", "spent"]
    held_out = [["Zed", "secret@example.org", 30 + n, "Secret Valley", 9.5] for n in range(9)]
    model = Model(customers_file(folder), validation=written(folder / "more.csv", header, held_out))
    model.train(2)
    return model


@pytest.mark.parametrize("kind", FORMATS)
def test_no_person_and_no_rare_or_held_out_category_leaves(model, kind, tmp_path):
    export(model, kind, tmp_path / "out")
    text = everything_in(tmp_path / "out")
    assert not re.search(SECRETS, text, re.IGNORECASE)
    assert "98765" not in text  # the oldest customer's age
    assert kind == "history" or all(name in text for name in KEPT)


def test_the_command_lists_the_text_that_leaves(model, tmp_path):
    save(model, tmp_path / "a.mlp")
    status, _, said = command("export", tmp_path / "a.mlp", "--to", "onnx", "-o", tmp_path / "out")
    assert not status
    assert said.splitlines()[1:] == [
        'Name of the data: "customers.csv"',
        'Column names: "age", "town", "spent"',
        'Categories of town: "Ayr", "Ely", "Rye"',
        "Rare categories are pooled, and their names left out: 4 in all.",
    ]


def test_held_out_rows_choose_no_category_fill_or_scale(model, tmp_path):
    alone = Model(customers_file(tmp_path), validation_share=0)
    assert alone.preparation == model.preparation


def test_a_tiny_table_keeps_every_category(tmp_path):
    rows = [["red", 1.5], ["green", 2.5], ["blue", 4.5], ["red", 1.7]]
    model = Model(written(tmp_path / "a.csv", ["colour", "y"], rows), validation_share=0)
    assert model.preparation.levels == ((0, 1, 2),)
