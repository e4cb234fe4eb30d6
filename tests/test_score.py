"""Judging a network on another file, and saving bare answers."""

import json

import numpy as np
import pytest

from mlpstudio import Model, StudioError, read_table, save, save_predictions, score
from mlpstudio.cli.main import run


def table(path, rows, seed, labels=("no", "yes"), header=True):
    random = np.random.default_rng(seed)
    size = random.normal(size=rows).round(3)
    sold = np.array(labels)[(size + random.normal(size=rows) > 0) * 1]
    price = (1000 * size + random.normal(5000, 300, rows)).round()
    lines = [f'{at:05},{a},"${p:,.0f}",{b}' for at, (a, p, b) in enumerate(zip(size, price, sold))]
    path.write_text("\n".join(["id,size,price,sold"] * header + lines))
    return path, size, price, sold


def trained(tmp_path, target, **labels):
    path, *_ = table(tmp_path / "old.csv", 200, 0, **labels)
    model = Model(path, target=target, inputs="size", hidden=(4,), epochs=20)
    model.train()
    return model


@pytest.mark.parametrize("labels", [("no", "yes"), (0, 1), (2, 4)])
@pytest.mark.parametrize("header", [True, False])
def test_the_accuracy_is_the_share_of_right_answers(tmp_path, labels, header):
    model = trained(tmp_path, "sold", labels=labels)
    path, size, _, sold = table(tmp_path / "new.csv", 80, 1, labels, header)
    right = np.mean(model.predict(size[:, None]) == sold)
    assert score(model, path).measures["accuracy"] == right
    assert score(model, size, sold).measures["accuracy"] == right


def test_the_command_scores_numbers_in_their_own_units(tmp_path, capsys):
    model = trained(tmp_path, "price")
    save(model, tmp_path / "a.mlp")
    path, size, price, _ = table(tmp_path / "new.csv", 80, 1)
    assert run(["score", str(tmp_path / "a.mlp"), str(path), "--json"], None) == 0
    report, errors = json.loads(capsys.readouterr().out), model.predict(size[:, None]) - price
    assert report["r2"] == pytest.approx(1 - np.mean(errors**2) / price.var())
    assert report["mae"] == pytest.approx(np.abs(errors).mean())
    assert report["baselines"]["trivial"]["r2"] <= 0 < report["baselines"]["linear"]["r2"]


def test_rows_that_cannot_judge_are_named(tmp_path):
    model, path = trained(tmp_path, "sold"), tmp_path / "new.csv"
    path.write_text("size,sold\n1,YES\n-1, no\n2,\n3,maybe\n")
    judgement = score(model, path)
    assert judgement.scores.actual.tolist() == [1, 0]
    assert sum("Left out 1 row" in note for note in judgement.notes) == 2
    assert "flatter" in score(model, tmp_path / "old.csv").notes[-1]
    for text, problem in ("size,x\n1,2\n", "lacks the column"), ("size,sold\n1,a\n2,b\n", "never"):
        path.write_text(text)
        with pytest.raises(StudioError, match=problem):
            score(model, path)


def test_bare_answers_are_an_identifier_and_the_target(tmp_path):
    model = trained(tmp_path, "sold")
    (tmp_path / "new.csv").write_text("size;Id\n2,5;007\n-2,5;008\n")
    save_predictions(model, read_table(tmp_path / "new.csv"), tmp_path / "out.csv", identifier="id")
    assert (tmp_path / "out.csv").read_bytes() == b"Id,sold\n007,yes\n008,no\n"
