"""However a command is stopped, and wherever its output goes, the work is kept or one sentence
says why not."""

import csv
import errno
import io
import os
import signal
import subprocess
import sys
import tracemalloc

import pytest

from mlpstudio import Model, load, save
from mlpstudio.cli.main import run
from mlpstudio.comparison.runner import Runner
from support import command, fruit_file, model_of

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs its signals, links and devices")
SIGNALS = [name for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@pytest.fixture(autouse=True)
def no_signal_is_ignored():
    """Tests started by `nohup` inherit an ignored SIGHUP, which commands leave ignored."""
    numbers = [getattr(signal, name) for name in SIGNALS]
    ignored = [number for number in numbers if signal.getsignal(number) == signal.SIG_IGN]
    for number in ignored:
        signal.signal(number, lambda *_: None)
    yield
    for number in ignored:
        signal.signal(number, signal.SIG_IGN)


def signalling(monkeypatch, owner, method, name, when=lambda *_: True):
    usual = getattr(owner, method)

    def signalled(*arguments, **options):
        if when(*arguments):
            signal.raise_signal(getattr(signal, name))
        return usual(*arguments, **options)

    monkeypatch.setattr(owner, method, signalled)


@pytest.mark.parametrize("name", SIGNALS)
def test_training_is_saved_after_a_signal_and_a_second_one_while_saving(
    name, tmp_path, monkeypatch
):
    train = Model.train

    def train_five_epochs_first(model, *arguments):
        train(model, 5)
        signal.raise_signal(getattr(signal, name))
        train(model, *arguments)

    monkeypatch.setattr(Model, "train", train_five_epochs_first)
    signalling(monkeypatch, os, "fsync", name)
    outcome = command("train", "xor", "--epochs", 10**7, "-o", tmp_path / "a.mlp")
    assert outcome.status == 130 and "Saved" in outcome.out
    assert load(tmp_path / "a.mlp").history.epochs in (5, 6)


@pytest.mark.parametrize("name", SIGNALS)
def test_finished_runs_are_saved_after_a_signal(name, tmp_path, monkeypatch):
    signalling(monkeypatch, Runner, "poll", name, lambda runner, *_: runner.progress > 0)
    signalling(monkeypatch, os, "fsync", name)
    command("compare", "xor", "--epochs", 5, "--vary", "width=2,3", "-o", tmp_path / "a.csv")
    assert list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))


def test_a_stopped_export_leaves_no_draft(tmp_path, monkeypatch):
    assert command("train", "xor", "--epochs", 1, "-o", tmp_path / "a.mlp").status == 0
    signalling(monkeypatch, os, "fsync", "SIGTERM")
    assert (
        command("export", tmp_path / "a.mlp", "--to", "weights", "-o", tmp_path / "b").status == 130
    )
    assert [path.name for path in tmp_path.iterdir()] == ["a.mlp"]


def test_finished_epochs_are_saved_when_memory_runs_out(tmp_path, monkeypatch):
    train = Model.train

    def run_out(model, *_, **__):
        train(model, 4)
        raise MemoryError

    monkeypatch.setattr(Model, "train", run_out)
    assert "after epoch 4" in command("train", "xor", "-o", tmp_path / "a.mlp").refusal
    assert load(tmp_path / "a.mlp").history.epochs == 4


def test_saving_copies_no_run(tmp_path):
    model = model_of("xor", {"network.hidden": [{"units": 700, "activation": "relu"}] * 2})
    model.train(3)
    tracemalloc.start()
    save(model, tmp_path / "a.mlp")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "a.mlp").stat().st_size / 5


@posix_only
@pytest.mark.parametrize(
    "line",
    [
        "train xor -o NAME.mlp",
        "train NAME.csv",
        "train NAME.mlp",
        "inspect NAME.csv",
        "predict NAME.mlp NAME.csv",
        "cv xor -o NAME.csv",
        "mark NAME.lesson .",
        "lessons NAME.lesson",
        "NAME.mlp",
    ],
)
@pytest.mark.parametrize("name", ["x" * 300, "loop"], ids=["long", "loop"])
def test_an_impossible_name_gets_one_sentence(line, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for link in (tmp_path / f"loop.{ending}" for ending in ("mlp", "csv", "lesson")):
        link.symlink_to(link)
    assert name in command(*line.replace("NAME", name).split()).refusal


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and names that are no text")
def test_a_latin_1_name_works_and_a_full_device_gets_one_sentence(tmp_path):
    table = fruit_file(tmp_path).rename(tmp_path / os.fsdecode(b"caf\xe9.csv"))
    network = table.with_suffix(".mlp")
    line = [sys.executable, "-m", "mlpstudio_app", "train", table, "--epochs", "1", "-o", network]
    with open("/dev/full", "w") as full:  # noqa: PTH123
        ended = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 2 and "Traceback" not in ended.stderr
    assert ended.stderr.endswith("Cannot write the output: No space left on device.\n")
    assert load(network).history.epochs == 1


@pytest.mark.parametrize("number", [errno.EPIPE, errno.EINVAL], ids=["posix", "windows"])
def test_a_closed_pipe_ends_a_command_quietly(number, tmp_path, monkeypatch, capsys):
    class Closed(io.FileIO):
        def write(self, _):
            raise OSError(number, os.strerror(number))

    with Closed(tmp_path / "pipe", "w") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert run(["lessons"], None) == 1
    assert not capsys.readouterr().err
