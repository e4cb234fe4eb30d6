import ast
import runpy
import subprocess
import sys
from datetime import date

import pytest

from files.exports.export_cases import AWKWARD, BUILDERS, CORNER_ANSWERS, case_named
from mlpstudio.files.exports import export
from mlpstudio.files.exports.workbook_inputs import MISSING_MARKS

ROW = {"Size": 40, "colour": "green", "day": "2022-01-08", "constant": 7, "rooms": "1"}


@pytest.fixture
def exported(tmp_path):
    def load(name):
        export(case_named(name).model, "python", tmp_path / "network.py")
        return runpy.run_path(tmp_path / "network.py")

    return load


@pytest.mark.parametrize("name", BUILDERS)
def test_the_file_answers_as_the_model_does(name, exported):
    case, module = case_named(name), exported(name)
    answers = [module["predict"](row) for row in case.raw_rows()]
    if case.model.dataset.classifies:
        chances = [module["probabilities"](row) for row in case.raw_rows()]
        assert tuple(chances[0]) == case.model.dataset.schema.classes
        case.check(answers, [list(row.values()) for row in chances])
    elif name == "several targets":
        assert list(answers[0]) == ["price", "Price", "=rent"]
        case.check([list(row.values()) for row in answers])
    else:
        case.check(answers)


def test_it_runs_with_no_package_in_reach(exported, tmp_path):
    exported("two classes")
    command = [sys.executable, "-I", "-S", "-W", "error", tmp_path / "network.py"]
    assert subprocess.check_output(command, text=True).strip() in ("no", "yes")


def test_the_top_right_class_keeps_its_name_and_place(exported):
    assert (
        list(map(exported("corner")["predict"], case_named("corner").raw_rows())) == CORNER_ANSWERS
    )


def test_awkward_text_stays_text(exported, tmp_path):
    predict = exported("awkward")["predict"]
    assert tuple(map(predict, case_named("awkward").raw_rows())) == AWKWARD
    nodes = ast.walk(ast.parse((tmp_path / "network.py").read_bytes()))
    assert "os" not in [node.names[0].name for node in nodes if isinstance(node, ast.Import)]


@pytest.mark.parametrize(
    "row",
    [
        {f" {name.upper()}\t": value for name, value in reversed(ROW.items())},
        ROW | {"extra": "anything", 3: None},
        ROW | {"Size": " 40.0 ", "colour": " GREEN ", "rooms": 1},
        ROW | {"day": date(2022, 1, 8), "rooms": 1.0},
        ROW | {"rooms": "1.0"},
        ROW | {"day": "2022-01-08T02:00+02:00"},
        ROW | {"day": 19_000},
    ],
)
def test_other_spellings_of_a_row_give_the_same_answer(row, exported):
    expected = case_named("one target").model.predict(ROW | {"day": 19_000})[0]
    assert exported("one target")["predict"](row) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("mark", [*MISSING_MARKS, " ", "n/a", float("nan")])
def test_marks_for_missing_are_filled(mark, exported):
    predict = exported("one target")["predict"]
    assert predict(dict.fromkeys(ROW, mark)) == predict(dict.fromkeys(ROW))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({name: ROW[name] for name in ROW if name != "colour"}, 'lacks the column "colour"'),
        (ROW | {"Size": "big"}, '"Size" needs a number, not "big"'),
        (ROW | {"Size": float("inf")}, '"Size" holds an infinite value'),
        (ROW | {"day": "31/2/2024"}, '"day" needs a date'),
        (dict(list(ROW.items())[1:], size=1, SIZE=2), 'more than one column "Size"'),
    ],
)
def test_a_bad_row_is_explained(row, message, exported):
    with pytest.raises(ValueError, match=message):
        exported("one target")["predict"](row)


def test_a_column_does_not_stand_in_for_its_twin_in_another_case(exported):
    row = case_named("awkward").raw_rows()[0]
    del row["Red"]
    with pytest.raises(ValueError, match='lacks the column "Red"'):
        exported("awkward")["predict"](row)
