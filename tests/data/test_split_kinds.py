import json
import zipfile
from itertools import pairwise

import numpy as np
import pytest

from mlpstudio import Model, StudioError, load, save
from mlpstudio.comparison import cross_validate, plan_comparison
from mlpstudio.lessons.table import LessonTable
from split_traps import (
    START,
    TRAPS,
    copies,
    series,
    shown_and_true,
    shuffled_series,
    subjects,
    written,
)
from support import command

SMALL = {"target": "level", "hidden": (4,), "epochs": 1}
RANDOM = np.random.default_rng(0)
A, B, NOISE = RANDOM.normal(size=(3, 600))
KIND = RANDOM.choice(["oak", "ash", "elm"], 600)
ORDINARY = {"a": A, "b": B, "kind": KIND, "level": A + 3 * (KIND == "oak") + 0.1 * NOISE}


def kind_of(model):
    return model.project.data.split, model.project.data.split_by


def ordered(columns, order):
    return {name: values[order] for name, values in columns.items()}


def are_apart(values, *parts):
    sets = [set(values[rows].tolist()) for rows in parts]
    return len(set.union(*sets)) == sum(map(len, sets))


@pytest.mark.parametrize("trap", TRAPS)
def test_each_trap_gets_its_split_with_a_reason(trap):
    model = Model(trap(0)[0], **SMALL)
    assert kind_of(model) == TRAPS[trap]
    assert "A random split would" in model.split_reason and model.split_reason in model.notes
    assert "will show a better score" in Model(trap(0)[0], split="random", **SMALL).split_reason


@pytest.mark.parametrize("trap", [subjects, series, copies])
def test_the_score_shown_holds_on_fresh_rows_where_a_random_split_flatters(trap):
    def flattery(**overruled):
        design = {"hidden": (64,), "batch_size": 128, "epochs": 60, "learning_rate": 0.02}
        runs = [
            shown_and_true(Model(known, target="level", seed=seed, **design, **overruled), fresh)
            for seed, (known, fresh) in enumerate(map(trap, range(3)))
        ]
        return np.subtract(*np.mean(runs, axis=0))

    assert flattery() <= 0.1 < flattery(split="random")


@pytest.mark.parametrize("name", ["patient", "Patient ID", "id", "mouse", "store_id"])
def test_numbered_subjects_stay_on_one_side_and_are_no_input(name):
    known, _ = subjects(0, name)
    model = Model(known, test_share=0.2, **SMALL)
    assert name not in model.dataset.schema.input_names
    assert [len(rows) for rows in model.split] == [480, 288, 192]
    assert are_apart(known[name], *model.split)


@pytest.mark.parametrize(
    "columns",
    [
        ORDINARY,
        ordered(ORDINARY, np.argsort(ORDINARY["level"])),
        ordered(ORDINARY, np.argsort(A)),
        ordered(ORDINARY, np.argsort(KIND, kind="stable")),
        ordered(ORDINARY, np.lexsort([ORDINARY["level"], KIND])),
        ordered(ORDINARY | {"level": KIND, "kind": NOISE}, np.argsort(KIND)),
        ORDINARY | {"sold": START + 24 * RANDOM.permutation(600)},
        ORDINARY | {"date of birth": START + 24 * np.arange(600)},
        ORDINARY | {"id": np.arange(600), "region_id": RANDOM.integers(8, size=600)},
        {"time": np.arange(200) / 10, "level": np.sin(np.arange(200) / 10)},
        {"a": A.round(), "b": B.round(), "kind": KIND, "level": A.round() > 0},
    ],
)
def test_ordinary_tables_are_split_at_random_without_a_word(columns):
    model = Model(columns, **SMALL)
    assert (kind_of(model), model.split_reason) == (("random", None), "")


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_time_runs_from_training_to_test_and_no_day_is_parted(order):
    known = ordered(series(0)[0], order)
    known["when"] = known["when"].astype("M8[D]")
    model = Model(known, test_share=0.2, **SMALL)
    assert all(known["when"][a].max() < known["when"][b].min() for a, b in pairwise(model.split))
    assert np.allclose([len(rows) / 1400 for rows in model.split], [0.5, 0.3, 0.2], atol=0.02)
    assert np.array_equal(
        Model(known, test_share=0.2, ignore="when", **SMALL).split.test, model.split.test
    )


def test_a_row_counter_is_no_input_wherever_it_stands():
    model = Model(ORDINARY | {"instant": np.arange(1, 601), "week": np.arange(600)}, **SMALL)
    assert model.dataset.schema.input_names == ["a", "b", "kind", "week"]


def test_subjects_who_share_copied_rows_stay_together():
    known, _ = subjects(0)
    twice = {name: np.tile(values, 2) for name, values in known.items()}
    twice["subject#"][960:] += 100
    assert are_apart(twice["level"], *Model(twice, **SMALL).split)


@pytest.mark.parametrize("trap", [subjects, copies, shuffled_series])
def test_folds_and_their_early_stopping_keep_to_the_split(trap):
    known, _ = trap(0)
    comparison = plan_comparison(Model(known, target="level", test_share=0.1, patience=3), folds=4)
    for fold in range(4):
        split = comparison.model(fold).split
        parts = *split[:2], comparison.rows.judging(fold), comparison.rows.split.test
        assert all(map(len, parts))
        if trap is shuffled_series:
            assert all(known["when"][a].max() < known["when"][b].min() for a, b in pairwise(parts))
        else:
            assert are_apart(known.get("subject#", known["level"]), *parts)


@pytest.mark.parametrize("data", [ORDINARY, subjects(0)[0], series(0)[0], "iris"])
def test_test_rows_have_never_validated(data, tmp_path):
    model, validated = Model(data, hidden=(4,)), set()
    for changes in {}, {"data.seed": 1}, {"data.validation_share": 0.4}:
        model = model.restarted(model.project.edit(changes))
        model.train(1)
        validated |= set(model.split.validation)
    save(model, tmp_path / "tuned.mlp")
    model = load(tmp_path / "tuned.mlp")
    model = model.restarted(model.project.edit({"data.test_share": 0.2, "data.seed": 2}))
    assert len(model.split.test) == pytest.approx(0.2 * len(model.dataset), abs=1)
    assert validated.isdisjoint(model.split.test)
    if model.project.data.split == "time":
        assert model.split.train.max() < model.split.test.min()


def test_separate_runs_on_a_table_leave_its_test_rows_alone_whatever_the_seed():
    test = set(Model(ORDINARY, test_share=0.2, seed=9, **SMALL).split.test)
    for seed in range(8):
        tuned = Model(ORDINARY, seed=seed, validation_share=0.1 * (seed + 1), **SMALL)
        assert test.isdisjoint(tuned.split.validation)
    assert set(Model("iris", test_share=0.2).split.test).isdisjoint(Model("iris").split.validation)


def test_after_folds_no_row_is_left_to_test_on():
    model = Model(ORDINARY, **SMALL)
    cross_validate(model, 2)
    with pytest.raises(StudioError, match="second table"):
        model.restarted(model.project.edit({"data.test_share": 0.2}))


def test_test_and_validation_rows_come_from_other_files(tmp_path):
    known, fresh = subjects(0)
    first, second = written(tmp_path / "a.csv", known), written(tmp_path / "b.csv", fresh)
    third, saved = written(tmp_path / "c.csv", ordered(fresh, slice(50))), tmp_path / "n.mlp"
    options = ["--test", second, "--validation", third, "--epochs", "1", "--json", "-o", str(saved)]
    outcome = command("train", first, "--target", "level", *options)
    model = load(saved)
    assert [len(rows) for rows in model.split] == [960, 50, 1500]
    assert np.allclose(model.dataset.y[model.split.test, 0], fresh["level"])
    assert json.loads(outcome[1])["test"]["r2"] == model.test_result().score


def test_the_command_line_says_why_and_can_be_overruled(tmp_path):
    path = written(tmp_path / "a.csv", subjects(0)[0])
    split = json.loads(command("inspect", path, "--json")[1])["split"]
    assert (split["kind"], split["by"]) == ("group", "subject#")
    assert split["reason"] in command("train", path, "--epochs", 0)[2]
    _, out, err = command("cv", path, "--epochs", 1, "--folds", 2, "--split", "time")
    assert "judged on the latest rows" in err and "only on the blocks before it" in out
    _, _, err = command("compare", path, "--epochs", 1, "--vary", "l2=0,1", "--split-by", "1")
    assert split["reason"] in err


def test_the_split_can_be_overruled():
    known = subjects(0)[0] | {"ward": np.arange(960) % 12, "day": START + np.arange(960) % 7 * 24}
    assert kind_of(Model(known, split="time", **SMALL)) == ("time", "day")
    assert kind_of(Model(known, split_by="DAY", **SMALL)) == ("time", "day")
    assert kind_of(Model(known, split="time", split_by="none", **SMALL)) == ("time", None)
    by_ward = Model(known, split_by="ward", ignore="ward", **SMALL)
    assert kind_of(by_ward) == ("group", "ward") and are_apart(known["ward"], *by_ward.split)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "group"}, "no column of subjects"),
        ({"split_by": "level"}, "other than the target"),
        ({"split_by": "town"}, 'no column "town"'),
        ({"split": "random", "split_by": "kind"}, "goes by no column"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(options, message):
    with pytest.raises(StudioError, match=message):
        Model(ORDINARY, **options, **SMALL)


def test_files_keep_who_belongs_together_but_not_who_they_are(tmp_path):
    known, _ = subjects(0, "patient")
    model = Model(known | {"patient": [f"Zyx{n}@example.org" for n in known["patient"]]}, **SMALL)
    save(model, tmp_path / "n.mlp")
    with zipfile.ZipFile(tmp_path / "n.mlp") as archive:
        assert not any(b"Zyx" in archive.read(name) for name in archive.namelist())
    for dataset in load(tmp_path / "n.mlp").dataset, LessonTable.of(model.dataset).dataset:
        assert are_apart(known["patient"], *Model(dataset, seed=5).split)
