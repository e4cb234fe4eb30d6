import pytest

from mlpstudio import read_table
from mlpstudio.tables.plan import propose
from mlpstudio.tables.subjects import holds_subjects
from support import written

SURNAMES = "Okoro Ito Nowak Silva Kaya Berg Rossi Diaz Novak Haddad Petrov Singh".split()  # noqa: SIM905


def table_with(tmp_path, name, values):
    rows = [[n / 7, values[n % len(values)], n % 5 + 0.5] for n in range(72)]
    return read_table(written(tmp_path / "a.csv", ["size", name, "price"], rows))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("contact", [f"{name}@example.org" for name in SURNAMES[:3]]),
        ("from", [f"{name} <{name}@example.org>" for name in SURNAMES]),
        ("reach", [f"+44 7700 900{n:03}" for n in range(6)]),
        ("reach", [f"(555) 010-{n:04}" for n in range(6)]),
        ("Phone", [5550100100 + 7 * n for n in range(6)]),
        ("LastName", SURNAMES[:4]),
        ("Name", [f"Zed {name}" for name in SURNAMES]),
        ("seen by", ["Anna Ito", "Dr. Berg", "Omar Kaya", "Xi Diaz"]),
        ("student", SURNAMES),
        ("account_no", [7001 + 3 * n for n in range(6)]),
        ("CustomerID", [1, 2, 3, 4]),
        ("Subject", [f"S{n:02}" for n in range(6)]),
        ("paid to", [f"DE0000000000000000000{n}" for n in range(6)]),
    ],
)
def test_people_are_no_inputs_however_often_they_repeat(tmp_path, name, values):
    table = table_with(tmp_path, name, values)
    assert propose(table).roles == ("input", "ignored", "target")
    assert holds_subjects(table.columns[1]) == (name != "LastName")  # strangers share those


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Name", ["Iris-setosa", "Iris-virginica"]),
        ("name", [f"{name}land" for name in SURNAMES]),
        ("contact", ["cellular", "telephone"]),
        ("phone", ["yes", "no"]),
        ("phone", [0, 1]),
        ("subject", ["Maths", "History", "Art"]),
        ("owner", ["First Owner", "Second Owner"]),
        ("number of staff", list(range(20, 44))),
        ("red cell", [4_500_000 + 1000 * n for n in range(24)]),
        ("passengers", list(range(100, 124))),
        ("income", ["10000-20000", "20000-30000"]),
    ],
)
def test_kinds_and_counts_under_similar_headings_stay(tmp_path, name, values):
    table = table_with(tmp_path, name, values)
    assert propose(table).roles == ("input", "input", "target")
    assert not holds_subjects(table.columns[1])
