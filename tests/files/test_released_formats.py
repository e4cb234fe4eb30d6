"""A file of each released format opens whole. These fixtures are never rewritten."""

from pathlib import Path

import pytest

from mlpstudio import load, rewind
from mlpstudio.files.network_file import read

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1.mlp"


def test_format_1_answers_and_continues_as_it_did_when_saved():
    model = load(FORMAT_1)
    assert model.dataset.schema.classes == ("cat", "dog", "émeu")
    answer = model.probabilities({"weight": 9.5, "coat": "none", "born": "2022-03-01"})
    assert answer[0] == pytest.approx([0.115171458703, 0.774071991191, 0.110756550106], rel=1e-9)
    assert [(mark.epoch, mark.text) for mark in model.history.marks] == [(4, "learning rate 0.02")]
    assert model.train(5).train_loss[13] == pytest.approx(0.176192381561, rel=1e-9)


def test_format_1_keeps_its_timeline_and_companions():
    contents = read(FORMAT_1)
    [pinned] = contents.side_runs
    assert (pinned.kind, pinned.name) == ("pinned", "four epochs")
    earlier = rewind(contents.model(), 4).network.parameters
    assert earlier.tolist() == pinned.contents.model().network.parameters.tolist()
    note = contents.attachments["note"]
    assert (note.values, note.arrays["b"].tolist()) == ({"a": 1}, [0, 1, 2])
