"""No writer costs users a file, or opens their rows to more people."""

import os
import shutil

import pytest

from mlpstudio import Model, StudioError, export, load, read_table, save, save_predictions
from mlpstudio.errors import ProtectedFile
from mlpstudio.files.guard import ChangedOnDisk
from mlpstudio.lessons.draft import Draft
from mlpstudio.lessons.lesson_file import write_lesson
from support import FIXTURES, command, fruit_file, trained

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")
WRITERS = [
    "train fruit.mlp --epochs 1",
    "export fruit.mlp --to weights",
    "predict fruit.mlp new.csv",
    "cv fruit.mlp --epochs 1 --folds 2",
    "compare fruit.mlp --epochs 1 --seeds 2",
    "mark xor fruit.mlp",
]


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = fruit_file(tmp_path)
    save(trained(table, epochs=1), "fruit.mlp")
    (tmp_path / "new.csv").write_text("weight,colour,picked\n20,blue,2024-03-05\n")
    return table


@pytest.mark.parametrize("line", WRITERS)
def test_the_training_table_is_replaced_only_by_force(table, line):
    before = table.read_bytes()
    refused = command(*line.split(), "-o", table)
    assert refused.status == 2 and "learns from" in refused.err and "--force" in refused.err
    assert table.read_bytes() == before
    forced = command(*line.split(), "-o", table, "--force")
    assert forced.status == 0 and f"Replaced {table}" in forced.out
    assert table.read_bytes() != before


@posix_only
@pytest.mark.parametrize("alias", [os.symlink, os.link, shutil.move])
def test_a_table_is_known_under_another_name(table, alias):
    alias(table, "other.csv")
    with pytest.raises(ProtectedFile, match="learns from"):
        export(load("fruit.mlp"), "weights", "other.csv")


def test_a_table_is_known_after_an_edit_and_then_a_move(table, tmp_path):
    rows = table.read_bytes()
    table.write_text("edited since")
    (moved := tmp_path / "moved" / table.name).parent.mkdir()
    moved.write_bytes(rows + b"91,20,blue,2024-03-05,plum\r\n")
    for path in table, moved:
        with pytest.raises(ProtectedFile):
            export(load("fruit.mlp"), "weights", path)


def test_a_table_is_known_from_a_file_of_format_1(table):
    model = load(FIXTURES / "format-1" / "houses.mlp")
    names = model.dataset.schema.origin.columns
    table = table.rename("houses.csv")
    table.write_text(",".join(names) + "\n" + ",".join("1" * len(names)))
    with pytest.raises(ProtectedFile):
        export(model, "weights", table)


def test_an_output_in_another_folder_may_share_the_tables_name(table, tmp_path):
    (namesake := tmp_path / "results" / table.name).parent.mkdir()
    namesake.write_text("something else")
    for line in [f"predict fruit.mlp {table.name}"] * 2 + ["export fruit.mlp --to history"] * 2:
        assert f"Replaced {namesake}" in command(*line.split(), "-o", namesake).out


def test_python_guards_its_inputs_too(table, tmp_path):
    second = tmp_path / "second.csv"
    second.write_bytes(table.read_bytes() + b"91,20,blue,2024-03-05,plum\r\n")
    model = trained(table, validation=second, epochs=1)
    writers = [
        lambda **force: save_predictions(model, read_table("new.csv"), "new.csv", **force),
        lambda **force: export(model, "history", second, **force),
        lambda **force: export(model, "history", "fruit.mlp", **force),
        lambda **force: save(model, table, **force),
    ]
    for write in writers:
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        with pytest.raises(ProtectedFile):
            write()
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
        write(force=True)
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} != before


def test_a_file_that_changed_since_it_was_loaded_is_kept(table):
    first, second = load("fruit.mlp"), load("fruit.mlp")
    for _ in range(2):
        first.train(1)
        save(first, "fruit.mlp")
    with pytest.raises(ChangedOnDisk):
        save(second, "fruit.mlp")
    assert load("fruit.mlp").history.epochs == 3
    save(second, "fruit.mlp", force=True)
    assert load("fruit.mlp").history.epochs == 1


def test_training_keeps_both_runs_if_the_file_changed_meanwhile(table, monkeypatch):
    other, train = trained(table, epochs=7), Model.train

    def beside_another_program(*arguments, **options):
        save(other, "fruit.mlp")
        return train(*arguments, **options)

    monkeypatch.setattr(Model, "train", beside_another_program)
    assert (
        "Saved fruit-2.mlp" in command("train", "fruit.mlp", "--epochs", 2, "-o", "fruit.mlp").out
    )
    assert [load(name).history.epochs for name in ("fruit.mlp", "fruit-2.mlp")] == [7, 3]


@posix_only
@pytest.mark.parametrize("line", WRITERS)
def test_an_output_is_no_more_open_than_its_source(table, tmp_path, line):
    table.chmod(0o600)
    assert command("train", table, "--epochs", 1, "-o", "fruit.mlp").status == 0
    assert "Saved out.csv" in command(*line.split(), "-o", "out.csv").out
    modes = [(tmp_path / name).stat().st_mode & 0o777 for name in ("fruit.mlp", "out.csv")]
    assert modes == [0o600, 0o600]


@posix_only
def test_permissions_follow_the_files_as_they_are_today(table, tmp_path):
    def mode(name):
        return (tmp_path / name).stat().st_mode & 0o777

    table.chmod(0o600)
    model, draft = trained(table, epochs=1), Draft()
    draft.steps.append(draft.capture(model, model.network.parameters, "Train", {}))
    write_lesson(draft.lesson(), tmp_path / "own.lesson")
    save(model, "shared.mlp")
    (tmp_path / "shared.mlp").chmod(mode("new.csv"))
    export(load("shared.mlp"), "history", "shared.csv")
    (tmp_path / "new.csv").chmod(0o400)
    save_predictions(load("shared.mlp"), read_table("new.csv"), "answers.csv")
    assert (mode("own.lesson"), mode("answers.csv")) == (0o600, 0o600)
    assert mode("shared.csv") == mode("shared.mlp")


def test_a_run_that_would_not_open_does_not_replace_a_good_file(table):
    model = load("fruit.mlp")
    model.trainer.progress.order[0] = model.trainer.progress.order[1]
    with pytest.raises(StudioError, match=r"Cannot write fruit\.mlp"):
        save(model, "fruit.mlp")
    assert load("fruit.mlp").history.epochs == 1


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_MANIFEST_BYTES"])
def test_what_cannot_be_saved_is_refused_before_training(table, monkeypatch, limit):
    monkeypatch.setattr(f"mlpstudio.files.network_file.{limit}", 1000)
    monkeypatch.setattr(Model, "train", pytest.fail)
    assert "holds at most" in command("train", "iris", "-o", "iris.mlp").refusal


def test_hand_ins_are_found_by_content_and_stubs_are_skipped(table, tmp_path):
    (tmp_path / "in" / "__MACOSX").mkdir(parents=True)
    for name in "j.smith", "a.MLP":
        shutil.copy("fruit.mlp", tmp_path / "in" / name)
    for name in "._a.MLP", "__MACOSX/b.mlp", "essay.txt":
        (tmp_path / "in" / name).write_bytes(b"\0\5\x16\7")
    rows = command("mark", "xor", tmp_path / "in", "--json").json
    assert [row["file"] for row in rows] == [str(tmp_path / "in" / n) for n in ("a.MLP", "j.smith")]
