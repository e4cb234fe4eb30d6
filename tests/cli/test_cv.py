import csv
import json

import numpy as np
import pytest

from mlpstudio.cli.main import run
from support import assert_one_sentence


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "pets.csv"
    rows = [f"{k % 2 * 5 + k / 100},{k % 7},{['<=50K', 'émeu'][k % 2]}" for k in range(40)]
    path.write_text("\n".join(["size,age,kind", *rows]), encoding="utf-8")
    return path


def test_json_has_the_folds_and_their_mean(capsys):
    assert run(["cv", "iris", "--folds", "3", "--epochs", "20", "--json"], None) == 0
    report = json.loads(capsys.readouterr().out)
    assert [(fold["fold"], fold["epochs"]) for fold in report["folds"]] == [
        (1, 20),
        (2, 20),
        (3, 20),
    ]
    mean = np.mean([fold["accuracy"] for fold in report["folds"]])
    assert report["mean"]["accuracy"] == pytest.approx(mean) and mean > 0.85
    assert np.trace(report["pooled"]["confusion"]) / 150 == pytest.approx(mean)


def test_a_table_in_words_and_as_csv(capsys, table, tmp_path):
    output = tmp_path / "folds.csv"
    assert run(["cv", str(table), "--epochs", "60", "-o", str(output)], None) == 0
    words = capsys.readouterr().out
    assert "mean accuracy is 100.0%" in words and "émeu" in words
    rows = list(csv.DictReader(output.read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["accuracy"], row["epochs"]) for row in rows] == [("1.0", "60")] * 5


def test_diverged_folds_are_still_valid_json(capsys):
    options = ["--optimizer", "sgd", "--learning-rate", "1000", "--json"]
    assert run(["cv", "three_inputs", *options], None) == 0
    report = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert (report["mean"]["r2"], report["failed"], report["pooled"]) == (None, 5, None)


def test_the_data_is_never_overwritten(capsys, table):
    before = table.read_bytes()
    assert run(["cv", str(table), "-o", str(table)], None) == 2
    assert "overwrite" in capsys.readouterr().err
    assert table.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--folds", "1"], "--folds"),
        (["--folds", "9"], "4 rows make at most 4"),
        (["--folds", "2", "--workers", "0"], "--workers"),
        (["--epochs", "3", "--patience", "2"], "leave one out"),
        (["-o", "net.mlp"], ".csv"),
    ],
)
def test_refusals(capsys, options, words):
    assert run(["cv", "xor", *options], None) == 2
    message = capsys.readouterr().err.strip()
    assert words in message
    assert_one_sentence(message)
