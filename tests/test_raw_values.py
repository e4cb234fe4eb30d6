"""A raw value has one meaning: every way of asking gives the same answer, or the same refusal."""

import runpy

import numpy as np
import onnxruntime
import pandas as pd
import pytest

from awkward_rows import MEANINGS, REFUSED, awkward_rows, saved_model
from files.exports.typing_in import ANSWER, CHECK, calculate_all, cells_of, type_in
from mlpstudio import Dataset, Model, StudioError, load, read_table
from mlpstudio.analysis.metrics import evaluate
from mlpstudio.files.exports import export
from support import command, written

ROWS = list(awkward_rows())
READABLE = [row for row in ROWS if not row.refused_column]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("raw")


@pytest.fixture(scope="module")
def model(folder):
    model = saved_model(folder)
    assert model.dataset.schema.input_names == list(MEANINGS)
    return model


def exported(model, kind, folder):
    export(model, kind, folder / f"exported.{kind}")
    return folder / f"exported.{kind}"


def as_file(rows, folder):
    return written(folder / "new.csv", list(MEANINGS), [row.texts() for row in rows], ";")


def close(answer):
    return pytest.approx(answer, rel=1e-11)


def test_every_way_of_asking_about_one_row_agrees(model, folder):
    def on_the_command_line(row):
        status, out, err = command("predict", folder / "model.mlp", as_file([row], folder))
        if status:
            raise StudioError(err)
        return float(out.rsplit(",", 1)[1])

    script = runpy.run_path(exported(model, "python", folder))
    ways = {
        "dict": lambda row: model.predict(row.values)[0],
        "list": lambda row: model.predict(list(row.values.values()))[0],
        "frame": lambda row: model.predict(pd.DataFrame([row.values]))[0],
        "table": lambda row: model.predict(read_table(as_file([row], folder)))[0],
        "command": on_the_command_line,
        "script": lambda row: script["predict"](row.values),
    }
    for row in ROWS:
        if row.refused_column:
            with pytest.raises(StudioError, match=row.refused_column) as refusal:
                model.predict(row.values)
        for name, ask in ways.items():
            if row.refused_column:
                with pytest.raises(ValueError) as other:
                    ask(row)
                assert str(refusal.value) in str(other.value), (name, row.values)
            else:
                assert ask(row) == close(row.answer(model)), (name, row.values)


def test_a_row_gets_the_same_answer_among_others(model, folder):
    expected = close([row.answer(model) for row in READABLE])
    records = [row.values for row in READABLE]
    path = as_file(READABLE, folder)
    texts = pd.read_csv(path, sep=";", dtype="string")
    for rows in records, pd.DataFrame(records), path, read_table(path), texts:
        assert model.predict(rows).tolist() == expected


def test_a_file_with_decimal_points_throughout_is_read_with_them(model, folder):
    tidy = ROWS[0].values | {"share": "50%"}
    cells = [list((tidy | {"size": size}).values()) for size in ("1.200", "2.5")]
    expected = model.predict([tidy | {"size": size} for size in (1.2, 2.5)])
    assert model.predict(written(folder / "new.csv", list(tidy), cells)) == close(expected)


def test_a_frames_time_zone_means_what_the_text_does(model):
    texts = ["2024-01-02T00:00:00+09:00", None]
    frame = pd.DataFrame([ROWS[0].values] * 2).assign(when=texts)
    zoned = pd.to_datetime(frame["when"])
    for moments in zoned, zoned.dt.tz_convert("UTC").dt.tz_localize(None):
        assert model.predict(frame.assign(when=moments)) == close(model.predict(frame))


def test_onnx_agrees_on_every_number_and_on_the_text_of_categories(model, folder):
    session = onnxruntime.InferenceSession(exported(model, "onnx", folder))
    quiet = onnxruntime.RunOptions()
    quiet.log_severity_level = 4
    for row in ROWS:
        values, meanings = list(row.values.values()), list(row.meanings.values())
        # Its input for numbers and dates takes no text.
        numbers = [v if type(v) in (int, float) else m for v, m in zip(values[:5], meanings)]
        if REFUSED in numbers:
            continue
        texts = ["" if value is None else str(value) for value in values[5:]]
        feed = {"numbers": np.array([numbers], float), "categories": np.array([texts], object)}
        if row.refused_column:
            with pytest.raises(Exception, match="percentage as a fraction"):
                session.run(None, feed, quiet)
        else:
            assert session.run(None, feed)[0][0] == close(row.answer(model)), row.values


def test_the_workbook_agrees_or_refuses_text_that_it_cannot_read_alike(model, tmp_path):
    def fits_a_cell(value):
        return not (
            getattr(value, "tzinfo", None) or type(value) is np.datetime64 or value != value
        )

    pools = [[pair for pair in pairs if fits_a_cell(pair[0])] for pairs in MEANINGS.values()]
    rows = [[pool[n % len(pool)] for pool in pools] for n in range(max(map(len, pools)))]
    source = exported(model, "xlsx", tmp_path).rename(tmp_path / "source")
    for n, pairs in enumerate(rows):
        type_in(source, [value for value, _ in pairs], tmp_path / f"{n}.xlsx")
    calculate_all(tmp_path)
    for n, pairs in enumerate(rows):
        front, read = (cells_of(tmp_path / "done" / f"{n}.xlsx", s) for s in ("Predict", "Values"))
        for at, (column, (value, meaning)) in enumerate(zip(model.dataset.schema.inputs, pairs)):
            if front[CHECK][at + 1].startswith("not a "):
                assert front[ANSWER][1] == "Check the input row"
                assert meaning == REFUSED or (type(value) is str and not column.categories), value
            else:
                code = column.categories.index(meaning) if type(meaning) is str else meaning
                assert read[4 + at][3] == (model.preparation.fill[at] if code != code else code), (
                    value
                )


def test_coded_rows_mean_the_same_however_they_are_cut(model):
    x = model.dataset.x
    expected = model.answers(x, model.active_network("float64"))[:, 0]
    assert model.predict(x) == close(expected)
    assert model.predict(x.copy()) == close(expected)
    for i in range(8):
        for row in x[i : i + 1], x[i], x[[i]]:
            assert model.predict(row) == close(expected[i : i + 1])


@pytest.mark.parametrize("size", [1e-300, 1e300])
def test_tiny_and_huge_columns_are_learned_like_any_other(size, tmp_path):
    x = np.linspace(1, 3, 40)
    models = [Model(Dataset.from_arrays(x * k, x * k, classify=False)) for k in (1, size)]
    for each in models:
        each.train(5)
    expected = models[0].predict([2.5])[0] * size
    assert models[1].predict([2.5 * size])[0] == pytest.approx(expected, rel=1e-4, abs=0)
    scores = [evaluate(each, each.split.train).score for each in models]
    assert scores[1] == pytest.approx(scores[0], rel=1e-3)
    script = runpy.run_path(exported(models[1], "python", tmp_path))
    assert script["predict"]({"x": 2.5 * size}) == pytest.approx(expected, rel=1e-4, abs=0)
    assert cells_of(exported(models[1], "xlsx", tmp_path))[ANSWER][1] / size < 10


def test_times_in_milliseconds_keep_every_digit(tmp_path):
    times = [[n, 1_700_000_000_000 + 37 * n] for n in range(40)]
    path = written(tmp_path / "times.csv", ["step", "time"], times)
    assert not command("train", path, "--epochs", 3, "-o", tmp_path / "t.mlp")[0]
    lines = command("predict", tmp_path / "t.mlp", path)[1].splitlines()[1:]
    assert [float(line.split(",")[2]) for line in lines] == load(tmp_path / "t.mlp").predict(
        path
    ).tolist()
