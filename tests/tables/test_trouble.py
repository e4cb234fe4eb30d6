"""Give-aways and wild values, on made-up tables whose truth is known."""

from itertools import product

import numpy as np
import pytest
import xlsxwriter

from mlpstudio import Model
from mlpstudio.data.from_table import plan_for
from mlpstudio.tables.frames import named_values, table_of
from mlpstudio.tables.reader import read_table, read_text
from mlpstudio.tables.trouble import examine
from trouble_traps import GIVEAWAYS, HONEST, leaky, shown_and_true, slipped, weather, with_giveaway


def examined(columns):
    table = table_of(named_values(columns))
    return examine(table, plan_for(table, len(columns)))


@pytest.mark.parametrize("kind", GIVEAWAYS)
def test_a_giveaway_is_named_and_left_out(kind):
    for seed in range(4):
        columns, leaks = leaky(kind, seed)
        found = examined(columns)
        assert [(list(each.columns), each.left_out) for each in found.troubles] == [(leaks, True)]
        assert found.plan.roles.count("input") == len(HONEST)


def mean_scores(trap, **choices):
    tables = [trap(seed) for seed in range(3)]
    runs = [shown_and_true(Model(known, epochs=15, **choices), fresh) for known, fresh in tables]
    return np.mean(runs, axis=0)


@pytest.mark.parametrize("kind", ["logarithm", "missing", "sum"])
def test_the_score_shown_holds_on_rows_whose_answer_is_not_known_yet(kind):
    shown, true = mean_scores(with_giveaway(kind))
    assert shown - true <= 0.1
    shown, true = mean_scores(with_giveaway(kind), keep="*")
    assert shown - true > 0.2


def test_the_notes_give_the_formula_and_the_way_back():
    columns, leaks = leaky("sum", 0)
    [note] = [note for note in Model(columns).notes if "casual" in note]
    assert "target = casual + registered" in note and "--keep" in note
    assert "target = takings / fare" in examined(leaky("ratio", 0)[0]).troubles[0].text
    for choice in {"keep": leaks}, {"inputs": HONEST + leaks}, {"keep": "*"}:
        model = Model(columns, **choice)
        assert model.dataset.schema.input_names == HONEST + leaks
        assert any("known in advance" in note for note in model.notes)
    assert Model(columns, keep="casual").dataset.schema.input_names == [*HONEST, "casual"]


def test_a_sum_is_found_among_more_columns_than_rows():
    columns, leaks = leaky("sum", 0, 200)
    noise = np.random.default_rng(1).normal(size=(400, 200))
    [trouble] = examined({f"gene {at}": x for at, x in enumerate(noise)} | columns).troubles
    assert list(trouble.columns) == leaks


def test_a_recoding_stays_where_an_honest_input_parts_the_classes_as_well():
    kind = np.arange(90) % 3
    weight = 100 * kind + np.random.default_rng(0).uniform(10, 30, 90)
    [trouble] = examined({"weight": weight, "colour": np.array([*"brg"])[kind], "y": kind}).troubles
    assert (trouble.columns, trouble.left_out) == (("colour",), False)


def honest_tables():
    random = np.random.default_rng(0)
    a, b, c = random.integers(1, 50, (3, 120))
    bits = np.array(list(product((0, 1), repeat=5))).T
    dose, year = np.linspace(1, 9, 60), np.arange(1950, 2010)
    kind = random.integers(0, 2, 120)
    odour = np.where(random.random(120) < 0.03, 1 - kind, kind) * 3 + random.integers(0, 3, 120)
    rising = [random.uniform(0.1, 3, 60).cumsum() for _ in range(2)]
    return {
        "truth table": dict(zip("abcde", bits)) | {"y": bits[0]},
        "typed sum": {"a": a, "b": b, "y": a + b},
        "typed sum beside an idle input": {"a": a, "b": b, "c": c, "y": a + b},
        "typed sum beside the product": {"a": a, "b": b, "times": a * b, "y": a + b},
        "typed threshold": {"x1": a, "x2": b, "x3": c, "y": a > 25},
        "calibration": {"dose": dose, "batch": a[:60] % 3, "room": b[:60], "signal": dose**0.5},
        "powers of one input": {"x": dose, "square": dose**2, "y": np.exp(dose / 4)},
        "classes far apart": {"petal": kind * 3 + a / 50, "sepal": kind + b / 20, "y": kind},
        "odour": {"odour": np.array([*"acfnpy"])[odour], "cap": kind + b / 20, "y": kind},
        "two things that grow": {"year": year, "people": rising[0], "rain": a[:60], "y": rising[1]},
    }


@pytest.mark.parametrize("name", honest_tables())
def test_an_honest_table_keeps_its_inputs(name):
    found = examined(honest_tables()[name])
    assert "ignored" not in found.plan.roles
    # An exact input among idle ones is named, since only the user knows which case it is.
    assert bool(found.troubles) == (name.endswith(("idle input", "shold", "ation", "table")))


@pytest.mark.parametrize(("column", "factor"), [("target", 100), ("target", -100), ("warmth", 1e4)])
def test_one_slip_does_not_ruin_the_fit(column, factor):
    model = Model(slipped(column, factor)(0)[0])
    assert any(f'"{column}" is' in note and "in row 8," in note for note in model.notes)
    assert len(model.dataset) == 600 - (column == "target")
    shown, true = mean_scores(slipped(column, factor))
    assert true > 0.5 and abs(shown - true) <= 0.1  # the best possible is 0.556


def test_a_short_table_tells_a_slip_from_a_steep_curve():
    x = np.arange(2.0, 14)
    for steep in 2**x, 10**x, 1 / x**3:
        assert examined({"x": x, "y": steep}).troubles == []
    [trouble] = examined({"x": x, "y": np.where(x == 7, 100, 1) * (20 + 3 * x)}).troubles
    assert "4100.0 in row 6," in trouble.text


def test_a_wild_value_can_be_kept():
    honest, hires, _ = weather(0)
    hires[7] *= 100
    model = Model(honest | {"target": hires}, keep="target")
    assert model.dataset.y.max() == hires[7]
    assert any("in row 8," in note and "kept as typed" in note for note in model.notes)


def test_a_wild_validation_row_does_not_choose_the_epoch():
    (honest, hires, _), (later, truth, _) = weather(0), weather(1, 50)
    truth[4] *= 100
    model = Model(honest | {"target": hires}, validation=later | {"target": truth})
    assert model.dataset.validation_rows == 49
    assert any(note.startswith("validation: ") and "in row 5," in note for note in model.notes)


def test_a_slip_shows_through_a_heavy_tail_that_the_inputs_explain():
    random = np.random.default_rng(0)
    size = random.lognormal(0, 1.2, 500)
    price = size * random.lognormal(0, 0.2, 500)
    row = np.argsort(price)[300]
    price[row] *= 100
    assert price[row] < 4 * np.sort(price)[-2]
    [trouble] = examined({"size": size, "price": price}).troubles
    assert f"in row {row + 1}," in trouble.text


def test_heavy_tails_and_giants_are_left_alone():
    random, alarms = np.random.default_rng(0), 0
    for rows in [60, 400] * 10:
        tails = {
            "income": random.lognormal(0, 2, rows),
            "return": random.standard_t(3, rows),
            "claim": random.lognormal(0, 1.5, rows) * (random.random(rows) < 0.2),
        }
        for name, values in tails.items():
            alarms += len(examined({"x": random.normal(size=rows), name: values}).troubles)
    assert alarms == 0
    honest, hires, _ = weather(0)
    staff = hires / 10 + random.normal(size=300)
    hires[3], staff[3] = 50 * hires[3], 50 * staff[3]
    assert examined(honest | {"staff": staff, "hires": hires}).troubles == []


def lines_with_a_slip(rows, at):
    lines = [f"{i % 17},{i % 5},{300 + i * 7 % 90}" for i in range(rows)]
    lines[at] = "3,4,35100"
    return lines


@pytest.mark.parametrize(("rows", "at"), [(40, 30), (60_000, 45_000)])
def test_a_wild_value_is_named_by_its_row_in_the_file(rows, at):
    lines = lines_with_a_slip(rows, at)
    lines = ["Sales in March", "", "day,till,price", *lines[:9], "", "# checked", *lines[9:]]
    table = read_text("\n".join(lines))
    [trouble] = examine(table, plan_for(table)).troubles
    assert f'"price" is 35100 in row {lines.index("3,4,35100") + 1:,},' in trouble.text


def test_a_wild_value_is_named_by_its_row_in_the_sheet(tmp_path):

    with xlsxwriter.Workbook(tmp_path / "sales.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B4", ["day", "till", "price"])
        for number, line in enumerate(lines_with_a_slip(40, 30), 5):
            sheet.write_row(f"B{number}", list(map(float, line.split(","))))
    table = read_table(tmp_path / "sales.xlsx")
    assert "35100 in row 35," in examine(table, plan_for(table)).troubles[0].text
