import pytest

from mlpstudio.errors import StudioError
from mlpstudio.tables.plan import find_columns, propose
from mlpstudio.tables.reader import read_text

SIZES = [i * 7 % 11 + 0.5 for i in range(30)]
COUNT = range(1, 31)


def table(columns):
    rows = [columns, *zip(*columns.values())]
    return read_text("\n".join("\t".join(map(str, row)) for row in rows))


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("", COUNT, "numbers the rows"),
        ("", [i * 37 % 101 for i in COUNT], "identifier"),
        ("PassengerId", range(892, 922), "identifier"),
        ("remark", [f"seen {i} times" for i in COUNT], "free text"),
        ("planet", ["Earth"] * 30, "same value"),
        ("unused", [""] * 30, "empty"),
    ],
)
def test_useless_columns_are_ignored_with_a_reason(name, cells, reason):
    plan = propose(table({name: cells, "a": SIZES, "b": SIZES}))
    assert plan.roles == ("ignored", "input", "target")
    assert reason in plan.reasons[0]


@pytest.mark.parametrize("name", ["x", "paid", "humid"])
def test_a_named_count_is_an_input(name):
    assert propose(table({name: COUNT, "b": SIZES})).roles == ("input", "target")


def test_a_column_past_the_limit_on_categories_is_ignored():
    columns = {"town": [f"t{i % 1001}" for i in range(3000)], "b": SIZES * 100}
    assert "limit is 1,000" in propose(table(columns)).reasons[0]


@pytest.mark.parametrize(
    ("cells", "classify"),
    [([2, 4] * 15, True), ([1, 2, 3] * 10, True), (["no", "yes"] * 15, True), (COUNT, False)],
)
def test_a_few_whole_numbers_are_classes(cells, classify):
    assert propose(table({"a": SIZES, "b": cells})).classify == classify


@pytest.mark.parametrize(
    ("names", "targets"),
    [
        ("Class a b", [0]),
        ("x y colour", [2]),
        ("y a b", [0]),
        ("X1 Y1 Y2", [1, 2]),
        ("a b year", [1]),
    ],
)
def test_the_likely_target(names, targets):
    roles = propose(table(dict.fromkeys(names.split(), SIZES))).roles
    assert [i for i, role in enumerate(roles) if role == "target"] == targets


def test_columns_are_found_by_name_before_number():
    found = table({"size, cm": SIZES, "Age": SIZES, "1": SIZES})
    assert find_columns(found, " age") == find_columns(found, "2") == [1]
    assert find_columns(found, "1") == [2]
    assert find_columns(found, 1) == find_columns(found, "size, cm") == [0]
    assert propose(found, "age,3").roles == ("input", "target", "target")
    with pytest.raises(StudioError, match=r'no column "4".*Age'):
        find_columns(found, 4)


@pytest.mark.parametrize("tick", ["x", "yes", 1])
@pytest.mark.parametrize(("blanks", "role"), [(1, "ignored"), (12, "input"), (26, "input")])
def test_a_tick_box_is_an_input_and_a_constant_with_a_slip_is_not(tick, blanks, role):
    ticks = ["" if 0 < i * 7 % 30 <= blanks else tick for i in range(30)]
    plan = propose(table({"a": SIZES[::-1], "b": SIZES, "garage": ticks}))
    assert plan.roles == ("input", "target", role)
