"""A table too small to split trains on all of it."""

import itertools

import pytest

from mlpstudio import Model, load
from support import command, written


@pytest.mark.parametrize("marks", [(0, 1), ("F", "T")])
@pytest.mark.parametrize("inputs", [2, 3, 5])
def test_a_truth_table_is_learned_whole(tmp_path, inputs, marks):
    bits = itertools.product((0, 1), repeat=inputs)
    rows = [[marks[bit] for bit in (*row, sum(row) % 2)] for row in bits]
    model = Model(written(tmp_path / "parity.csv", [*"pqrst"[:inputs], "out"], rows))
    model.train()
    assert len(model.split.train) == len(rows)
    assert model.project.training.l2 == model.project.network.hidden[0].dropout == 0
    assert model.predict([row[:-1] for row in rows]).tolist() == [row[-1] for row in rows]


@pytest.mark.parametrize(
    "rows", [[[0.5, 2, 7]], [[90, 3, 250_000]], [[1, 5, 2.5], [2, 3, 4.5], [3, 9, 9.25]]]
)
def test_the_command_line_fits_a_row_or_three(tmp_path, rows):
    path = written(tmp_path / "few.csv", ["a", "b", "y"], rows)
    command("train", path, "-o", tmp_path / "few.mlp")
    answers = load(tmp_path / "few.mlp").predict([row[:2] for row in rows])
    assert answers.ravel() == pytest.approx([row[2] for row in rows], abs=0.01)
