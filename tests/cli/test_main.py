import io
import subprocess
import sys

import pytest

from mlpstudio import __version__
from mlpstudio.cli.main import run
from support import command, fruit_file


def test_the_version_is_printed(capsys):
    with pytest.raises(SystemExit) as leaving:
        run(["--version"], None)
    assert (leaving.value.code, capsys.readouterr().out) == (0, f"mlp-studio {__version__}\n")


def test_without_a_command_the_window_opens_on_the_file(tmp_path):
    path, opened = fruit_file(tmp_path), []
    for arguments in [], [str(path)]:
        assert run(arguments, lambda file: opened.append(file) or 0) == 0
    assert opened == [None, path]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [(["trian"], "trian"), (["--loud"], "--loud"), (["train"], "DATA"), (["predict"], "TABLE")],
)
def test_a_mistyped_command_line_gets_one_sentence(arguments, named):
    assert named in command(*arguments).refusal


def test_commands_do_not_import_qt(tmp_path):
    code = """
import sys
from mlpstudio.cli.main import run
for line in "inspect fruit.csv", "train fruit.csv --epochs 1 -o a.mlp", "predict a.mlp fruit.csv":
    assert run(line.split(), None) == 0
assert "PySide6" not in sys.modules
"""
    fruit_file(tmp_path)
    finished = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert finished.returncode == 0, finished.stderr


def test_an_error_keeps_letters_outside_the_code_page(monkeypatch):
    monkeypatch.setattr(sys, "stderr", io.TextIOWrapper(pipe := io.BytesIO(), "cp1252"))
    assert run(["inspect", "Łódź 成绩.csv"], None) == 2
    sys.stderr.flush()
    assert "Łódź 成绩.csv" in pipe.getvalue().decode()
