import csv
import json

import pytest

from mlpstudio import save
from mlpstudio.cli.main import run
from mlpstudio.lessons.judging import solved
from mlpstudio.lessons.lesson_file import bundled_lessons


def mark(*arguments):
    return run(["mark", "descent", *map(str, arguments)], open_window=None)


@pytest.fixture
def folder(tmp_path):
    lesson = bundled_lessons()["descent"]
    save(solved(lesson.stage(4), lesson.steps[4].solution), tmp_path / "=1+1.mlp")
    save(lesson.stage(4).start(), tmp_path / "idle.mlp")
    (tmp_path / "essay.mlp").write_text("not a network")
    return tmp_path


def test_a_folder_becomes_a_table_with_a_row_for_each_file(folder, capsys):
    assert mark(folder, "-o", folder / "marks.csv") == 0
    assert "=1+1.mlp   1 of 1   met" in capsys.readouterr().out
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["file"], row["goals met"], row["step 5"]) for row in rows] == [
        ("'=1+1.mlp", "1", "met"),
        ("essay.mlp", "", ""),
        ("idle.mlp", "0", "not met"),
    ]
    assert "not an MLP Studio network file" in rows[1]["problem"]


def test_it_prints_json(folder, capsys):
    assert mark(folder / "=1+1.mlp", folder / "essay.mlp", "--json") == 0
    good, bad = json.loads(capsys.readouterr().out)
    assert (good["met"], good["goals"][0]["step"], good["problem"]) == (1, 5, None)
    assert bad["problem"] and not bad["goals"]


def test_the_table_never_replaces_a_students_file(folder, capsys):
    before = (folder / "idle.mlp").read_bytes()
    assert mark("-o", folder / "idle.mlp", folder / "=1+1.mlp") == 2
    assert "not a .csv file" in capsys.readouterr().err
    assert (folder / "idle.mlp").read_bytes() == before


def test_wildcards_that_the_shell_left_alone_are_expanded(folder, capsys):
    (folder / "class [b]").mkdir()
    (folder / "idle.mlp").rename(folder / "class [b]" / "idle.mlp")
    assert mark(folder / "e*.mlp", folder / "class [b]" / "????.mlp", "--json") == 0
    files = [row["file"] for row in json.loads(capsys.readouterr().out)]
    assert files == [str(folder / "essay.mlp"), str(folder / "class [b]" / "idle.mlp")]
