import runpy
from datetime import date, timedelta

import numpy as np
import pytest

from mlpstudio import Model, export, load, save
from split_traps import written

HOURS = np.datetime64("2021-01-01T00") + np.arange(0, 3 * 365 * 24, 13)
DAYS = HOURS.astype("M8[D]")
HOUR = (HOURS - DAYS).astype(int)
LEVEL = (
    np.cos((DAYS - DAYS.astype("M8[Y]")).astype(int) / 365 * 2 * np.pi)
    + 1.5 * ~np.is_busday(DAYS)
    + np.sin(HOUR / 24 * 2 * np.pi)
)


def parts_of(days, **others):
    model = Model({"day": days, **others, "level": np.sin(np.arange(len(days)))}, target="level")
    names = [feature.name for feature in model.preparation.describe(model.dataset.schema)]
    return {name.split(": ")[1].split()[0] for name in names if ": " in name} - set(WEEK[1:])


WEEK = [f"{date(2024, 1, 1) + timedelta(n):%A}" for n in range(7)]


@pytest.mark.parametrize(
    ("days", "parts"),
    [
        (HOURS, {"month", "Monday", "hour"}),
        (HOURS[:50], {"Monday", "hour"}),
        (np.unique(DAYS), {"month", "Monday"}),
        (np.unique(DAYS)[::7], {"month"}),
        (np.unique(DAYS.astype("M8[M]")), {"month"}),
        (np.arange(40).astype("M8[Y]"), set()),
    ],
)
def test_a_date_gives_only_the_parts_that_vary(days, parts):
    assert parts_of(days) == parts


def test_weekdays_agree_with_the_standard_library_also_before_1970():
    model = Model({"day": HOURS, "level": LEVEL})
    names = [feature.name for feature in model.preparation.describe(model.dataset.schema)]
    for days in -4000.25, -1, 0, 19_999.99:
        features = dict(zip(names, model.preparation.features(np.array([[days]]))[0]))
        expected = WEEK[(date(1970, 1, 1) + timedelta(days // 1)).weekday()]
        assert [name for name in WEEK if features[f"day: {name}"]] == [expected]


@pytest.fixture(scope="module", params=["one column", "two columns"])
def trained(request, tmp_path_factory):
    clock = {"Date": DAYS, "Time": [f"{hour}:00:00" for hour in HOUR]}
    columns = clock if request.param == "two columns" else {"Date": HOURS.astype("M8[s]")}
    path = written(tmp_path_factory.mktemp("dates") / "a.csv", columns | {"level": LEVEL})
    model = Model(path, hidden=(32,), learning_rate=0.01, epochs=25)
    model.train()
    return model


def rows_on(year):
    hours = [3, 9, 15, 21]
    dates = [f"{year}-{month:02}-1{month % 7}" for month in (1, 4, 7, 10)]
    return [{"Date": f"{day}T{hour:02}:00:00", "Time": hour} for day, hour in zip(dates, hours)]


def test_seasons_weekdays_and_hours_are_learned_for_the_months_that_follow(trained):
    assert trained.project.data.split == "time" and trained.results().validation.score > 0.9


def test_a_far_future_date_gets_the_answer_for_its_season(trained):
    # The calendar repeats after 400 years.
    assert np.allclose(trained.predict(rows_on(2424)), trained.predict(rows_on(2024)), atol=1e-6)


def test_the_file_and_the_exports_carry_the_calendar(trained, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    rows = rows_on(2022) + rows_on(2424)
    expected = trained.predict(rows)
    save(trained, tmp_path / "n.mlp")
    assert np.array_equal(load(tmp_path / "n.mlp").predict(rows), expected)
    export(trained, "python", tmp_path / "n.py")
    predict = runpy.run_path(str(tmp_path / "n.py"))["predict"]
    assert np.allclose([predict(row) for row in rows], expected)
    export(trained, "onnx", tmp_path / "n.onnx")
    days = np.array([row["Date"] for row in rows], "M8[s]").astype(float) / 86400
    numbers = np.column_stack([days, [row["Time"] for row in rows]])[
        :, : trained.dataset.x.shape[1]
    ]
    session = onnxruntime.InferenceSession(tmp_path / "n.onnx")
    assert np.allclose(session.run(None, {"numbers": numbers})[0].ravel(), expected, atol=1e-4)
