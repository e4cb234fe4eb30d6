import csv
import io
import zipfile
from datetime import date

import pytest
from python_calamine import CalamineWorkbook

from mlpstudio import read_table, save, save_predictions
from support import FRUIT_HEADER, command, fruit_file, fruit_rows, trained, written

AWKWARD = ("<=50K", "=1+1", '"); import os')


def saved(model, folder):
    save(model, folder / "a.mlp")
    return folder / "a.mlp"


def parsed(text, **dialect):
    return list(csv.DictReader(io.StringIO(text), **dialect))


def sheet_rows(path):
    with CalamineWorkbook.from_path(path) as book:
        return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fruit")
    return saved(trained(fruit_file(folder)), folder)


def test_the_original_cells_come_back_with_the_prediction_and_probabilities(network, tmp_path):
    rows = [["007", "2024-03-05", "a, b", "blue", "21.50"], ["8", "2024-03-05", "", "pink", "220"]]
    header = ["code", "Picked", "remark", "colour", "weight"]
    outcome = command("predict", network, written(tmp_path / "new.csv", header, rows))
    first, second = parsed(outcome.out)
    assert list(first)[:6] == [*header, "prediction"]
    assert list(first.values())[:6] == [*rows[0], "plum"]
    assert float(first["probability plum"]) > 0.9
    assert second["prediction"] == "lime"
    assert '"pink" in row 2' in outcome.err


def test_a_missing_column_is_named(network, tmp_path):
    path = written(tmp_path / "new.csv", ["weight", "picked"], [[20.5, "2024-03-05"]])
    assert 'new.csv lacks the column "colour"' in command("predict", network, path).refusal


def test_answering_again_keeps_the_earlier_answers_apart(network, tmp_path):
    command("predict", network, fruit_file(tmp_path), "-o", tmp_path / "once.csv")
    rows = parsed(command("predict", network, tmp_path / "once.csv").out)
    assert all(row["prediction"] == row["prediction (earlier)"] == row["fruit"] for row in rows)
    assert len(rows) == 90


def test_several_targets_are_saved_in_the_tables_own_decimal_style(tmp_path):
    rows = [[f"{n},5", f"{2 * n},25", f"{-n},75"] for n in range(30)]
    table = written(tmp_path / "a.csv", ["size", "heat", "cool"], rows, ";")
    model = trained(table, target="heat,cool")
    command("predict", saved(model, tmp_path), table, "-o", tmp_path / "out.csv")
    first = parsed((tmp_path / "out.csv").read_text("utf-8-sig"), delimiter=";")[0]
    answers = [first[f"prediction {name}"] for name in ("heat", "cool")]
    assert first["size"] == "0,5" and "." not in "".join(answers)
    assert [float(a.replace(",", ".")) for a in answers] == pytest.approx(model.predict(0.5)[0])


def test_awkward_text_stays_text_in_csv_and_workbooks(tmp_path):
    header = ["id", "=A1", "<b>x</b>", "picked", "fruit", "<r>x</r>"]
    rows = [[f"0{row[0]}", *row[1:], "@SUM(A1)"] for row in fruit_rows(AWKWARD)]
    table = written(tmp_path / "a.csv", header, rows)
    network = saved(trained(table, target="fruit"), tmp_path)
    printed = parsed(command("predict", network, table).out)
    assert [row["prediction"] for row in printed[:3]] == ["<=50K", "'=1+1", AWKWARD[2]]
    assert (list(printed[0])[1], printed[0]["<r>x</r>"]) == ("'=A1", "'@SUM(A1)")

    command("predict", network, table, "-o", tmp_path / "out.xlsx")
    names, _, second, *_ = sheet_rows(tmp_path / "out.xlsx")
    assert names[:7] == [*header, "prediction"]
    picked = date.fromisoformat(rows[1][3])
    assert second[:7] == ["02", rows[1][1], "red", picked, "=1+1", "@SUM(A1)", "=1+1"]
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_long_table_is_whole_and_a_cancelled_save_leaves_the_old_file(name, tmp_path):
    model, path = trained(fruit_file(tmp_path)), tmp_path / name
    table = read_table(written(tmp_path / "long.csv", FRUIT_HEADER, fruit_rows(count=5003)))
    save_predictions(model, table, path)
    before = path.read_bytes()
    assert [row[5] for row in read_table(path).cells()] == [row[4] for row in table.cells()]

    def cancel(share):
        if share > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        save_predictions(model, table, path, cancel)
    assert path.read_bytes() == before
    assert len(list(tmp_path.iterdir())) == 3


def test_an_unfit_destination_or_network_is_refused(network, tmp_path):
    table = fruit_file(tmp_path)
    assert "overwrite" in command("predict", network, table, "-o", table).refusal
    assert ".csv or .xlsx" in command("predict", network, table, "-o", network).refusal
    assert "not an MLP Studio network" in command("predict", table, network).refusal
