import pytest

from support import command, fruit_file, written


def described(report, *keys):
    return [tuple(column.get(key) for key in keys) for column in report["columns"]]


def test_each_column_has_its_kind_role_gaps_and_mean(tmp_path):
    rows = [[1.5, "2024-01-05", "", "a"], ["", "2024-01-09", "", "b"], [4.5, "2024-02-01", "", "a"]]
    path = written(tmp_path / "a.csv", ["size", "day", "remark", "class"], rows)
    report = command("inspect", path, "--json").json
    assert (report["rows"], report["task"]) == (3, "classification")
    assert described(report, "name", "kind", "role", "missing", "mean") == [
        ("size", "number", "input", 1, 3),
        ("day", "date", "input", 0, None),
        ("remark", "empty", "ignored", 3, None),
        ("class", "category", "target", 0, None),
    ]
    assert "mean 3" in command("inspect", path).out.splitlines()[2]


@pytest.mark.parametrize(
    ("codes", "missing"), [([], [2, 0]), (["none"], [0, 0]), (["b=0,1"], [2, 2]), (["3"], [1, 1])]
)
def test_missing_codes_are_guessed_or_given(tmp_path, codes, missing):
    path = written(tmp_path / "a.csv", ["a", "b"], [[i if i > 1 else -999, i] for i in range(9)])
    report = command("inspect", path, *(f"--missing-codes={each}" for each in codes), "--json").json
    assert [column["missing"] for column in report["columns"]] == missing


def test_guesses_can_be_overruled(tmp_path):
    path = fruit_file(tmp_path, separator="\t")
    options = "--separator tab --kind id=category --inputs id --target weight --skip-footer 2"
    report = command("inspect", path, *options.split(), "--json").json
    assert (report["rows"], report["task"]) == (88, "regression")
    assert described(report, "kind", "role")[:3] == [
        ("category", "input"),
        ("number", "target"),
        ("category", "ignored"),
    ]
    assert command("inspect", path, "--no-header", "--skip-rows", 0, "--json").json["rows"] == 91


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("nowhere.csv", "nowhere.csv"),
        ("fruit.csv --kind id", "--kind"),
        ("fruit.csv --decimal x", "--decimal"),
        ("fruit.csv --separator ab", "--separator"),
        ("fruit.csv --skip-rows -1", "--skip-rows"),
        ("fruit.csv --ignore price", "price"),
    ],
)
def test_a_mistake_gets_one_sentence_that_names_it(line, named, tmp_path, monkeypatch):
    monkeypatch.chdir(fruit_file(tmp_path).parent)
    assert named in command("inspect", *line.split()).refusal
