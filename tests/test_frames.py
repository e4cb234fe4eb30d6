import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from mlpstudio import Model, StudioError, load, save
from mlpstudio.tables import frames


def awkward_frame(rows=60):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": range(1, rows + 1),
            " size ": random.normal(size=rows) * 1e-3,
            "count": pd.array(random.integers(0, 9, rows), "Int64"),
            "coded": random.choice([1.5, 2.5, 3.0, 4.0, 3.5, -999], rows),
            "town": random.choice(["Ayr", "ayr ", "Wick, north", 'the "Oban"', "n/a"], rows),
            "grade": pd.Categorical(random.choice(["low", "high"], rows)),
            "sold": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(0, 9000, rows), "h"),
            "zoned": pd.date_range("2024-03-01", periods=rows, freq="7h", tz="Asia/Tokyo"),
            "share": [f"{value}%" for value in random.integers(0, 99, rows)],
            "garden": random.random(rows) < 0.5,
            "nothing": np.nan,
            "species": random.choice(["émeu", "cat", "dog"], rows),
        }
    )
    for at, name in enumerate([" size ", "count", "town", "grade", "sold", "species"], 3):
        frame.loc[at, name] = None
    return frame


def assert_same_model(one, other):
    columns = [(each.name, each.kind, each.categories) for each in other.dataset.schema.inputs]
    assert [
        (each.name, each.kind, each.categories) for each in one.dataset.schema.inputs
    ] == columns
    assert_array_equal(one.dataset.x, other.dataset.x)
    assert one.project == other.project
    for model in one, other:
        model.train(2)
    assert_array_equal(one.network.parameters, other.network.parameters)


@pytest.mark.parametrize("target", ["species", "size", "garden", None])
def test_a_frame_gives_the_model_that_its_csv_file_does(target, tmp_path):
    frame = awkward_frame()
    frame.to_csv(tmp_path / "t.csv", index=False)
    ours, theirs = (Model(each, target=target, hidden=(4,)) for each in (frame, tmp_path / "t.csv"))
    assert_same_model(ours, theirs)
    assert_array_equal(ours.predict(frame).astype(str), theirs.predict(frame).astype(str))


def test_empty_rows_and_repeated_names_are_treated_as_in_a_file(tmp_path):
    frame = awkward_frame()[[" size ", "coded", "town", "species"]].reindex(
        [*range(30), 99, *range(30, 60)]
    )
    frame.columns = ["a", "a", "town", "species"]
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert_same_model(Model(frame), Model(tmp_path / "t.csv"))


@pytest.mark.parametrize("label", ["Total", None])
def test_a_row_of_totals_is_skipped_as_in_a_file(label):
    frame = pd.DataFrame({"town": ["Ayr", "Wick"] * 5, "a": range(10), "b": np.arange(10) ** 2.0})
    summed = pd.concat([frame, pd.DataFrame({"town": [label], "a": 45, "b": 285.0})])
    assert_same_model(Model(summed), Model(frame))


def test_number_columns_never_become_text(monkeypatch):
    spelled, texts = [], frames._texts
    monkeypatch.setattr(
        frames, "_texts", lambda values: spelled.append(values.dtype) or texts(values)
    )
    Model(awkward_frame()[["id", " size ", "species"]])
    assert spelled == [object]


class Columnar:
    """All that polars and its like have in common."""

    def __init__(self, frame):
        self.columns, self._frame = list(frame.columns), frame

    def __getitem__(self, name):
        return self._frame[name].to_numpy()


@pytest.mark.parametrize(
    "spelling",
    [
        lambda frame: {"data": frame.to_dict("list")},
        lambda frame: {"data": frame.to_dict("records")},
        lambda frame: {"data": frame.to_records(index=False)},
        lambda frame: {"data": Columnar(frame)},
        lambda frame: {"data": frame.drop(columns="species"), "y": frame.species},
        lambda frame: {"data": frame.drop(columns="species"), "target": frame.species.to_numpy()},
    ],
)
def test_whatever_is_like_a_frame_will_do(spelling):
    frame = awkward_frame()[[" size ", "town", "species"]]
    assert_same_model(Model(**spelling(frame)), Model(frame, target="species"))


@pytest.mark.parametrize("labels", [(False, True), ("7", "10"), (3, 5), ("no", "yes")])
def test_arrays_learn_and_answer_in_the_labels_that_were_given(labels, tmp_path):
    x = np.random.default_rng(0).normal(size=(80, 3))
    x[:, 0] += 3 * np.sign(x[:, 0])
    x[:, 1] = 0  # left out as a constant, yet still given when predicting
    y = [labels[int(value > 0)] for value in x[:, 0]]
    model = Model(x, y, hidden=4, epochs=15, learning_rate=0.05)
    model.train()
    save(model, tmp_path / "a.mlp")
    answers = load(tmp_path / "a.mlp").predict(x).tolist()
    assert answers == y and type(answers[0]) is type(y[0])


def test_several_targets_and_validation_rows_come_as_arrays():
    x = np.random.default_rng(0).normal(size=(50, 3))
    model = Model(x[:40], 2 * x[:40, :2], validation=(x[40:], 2 * x[40:, :2]))
    assert model.dataset.schema.targets == ("y1", "y2")
    assert_array_equal(model.dataset.x[model.split.validation], x[40:])


def test_validation_arrays_take_the_frames_names_in_order():
    frame = awkward_frame()[["id", "count", "garden"]].dropna().astype(float)
    x, y = frame[["id", "count"]], frame.garden
    model = Model(
        x[:40], y[:40], inputs="id,count", validation=(x[40:].to_numpy(), y[40:].to_numpy())
    )
    assert_array_equal(model.dataset.x[model.split.validation], x[40:])


def test_a_number_names_the_column_that_has_it_as_its_label():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)))
    assert_array_equal(Model(frame, target=np.int64(1)).dataset.y[:, 0], frame[1])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((np.ones((5, 2)), [1, 2]), "one value for every row"),
        (([[1, 2], [3]],), "same number of values"),
        ((np.ones((2, 2, 2)),), "pictures take their labels as y"),
        ((7,), "rows of values, not this int"),
        ((pd.DataFrame({"a": []}),), "no rows"),
        (("iris", [1, 2]), "only for a table"),
    ],
)
def test_what_is_no_table_is_refused(arguments, words):
    with pytest.raises(StudioError, match=words):
        Model(*arguments)


def test_missing_codes_none_keeps_every_number():
    frame = {"a": [*range(40), -999, -999, -999], "y": np.arange(43) % 2}
    assert np.isnan(Model(frame, keep="*").dataset.x).sum() == 3
    assert Model(frame, keep="*", missing_codes="none").dataset.x.min() == -999


def test_neither_pandas_nor_scikit_learn_is_needed():
    code = """
import sys
sys.modules["pandas"] = sys.modules["sklearn"] = None
from mlpstudio import Model
Model({"a": [1, 2, 4, 3], "b": ["u", "v", "u", "v"]}, target="b").train(1)
import mlpstudio.estimators
"""
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert error.splitlines()[-1].startswith("ImportError: mlpstudio.estimators needs scikit-learn")
