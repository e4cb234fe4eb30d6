import json
from pathlib import Path

from mlpstudio.cli.main import run
from mlpstudio.lessons.lesson_file import bundled_lessons, encode


def lessons(*arguments):
    return run(["lessons", *map(str, arguments)], open_window=None)


def test_it_lists_the_lessons_by_name(capsys):
    assert lessons("--json") == 0
    listed = json.loads(capsys.readouterr().out)
    assert [each["name"] for each in listed] == list(bundled_lessons())
    assert lessons() == 0
    assert "XOR and hidden layers" in capsys.readouterr().out


def test_it_checks_a_file_and_plays_its_solutions(tmp_path, capsys):
    path, text = tmp_path / "my.lesson", encode(bundled_lessons()["descent"]).decode()
    path.write_text(text, encoding="utf-8")
    assert lessons(path) == 0
    assert "Goal: Validation loss of 0.05 or less, by epoch 3" in capsys.readouterr().out
    path.write_text(text.replace('rate": 0.5', 'rate": 0.2'), encoding="utf-8")
    assert lessons(path) == 2
    assert capsys.readouterr().err.startswith("Step 5, solution: it misses the goal")
    assert lessons("xro") == 2
    assert "built-in lessons are perceptron, neuron, xor" in capsys.readouterr().err


def test_the_manuals_example_is_a_working_lesson(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "lesson-file.md").read_text(encoding="utf-8")
    (tmp_path / "rings.lesson").write_text(manual.split("```json")[1].split("```")[0])
    assert lessons(tmp_path / "rings.lesson") == 0
