"""A made-up table of customers, with text that must not be handed on."""

from support import written

KEPT = ["Ayr", "Ely", "Rye"]
SECRETS = "secret|example.org"


def customers_file(folder):
    """Eight people come again and again, and three towns have only one or two rows."""
    towns = ["Secret Bay", "Secret Hill", "Secret Hill", "Secret Isle", *KEPT * 40]
    rows = [
        [f"Anna Secret{'abcdefgh'[n % 8]}", f"p{n % 8}@example.org", 20 + n % 47, town, n + 0.5]
        for n, town in enumerate(towns)
    ]
    rows[50][2] = 98765
    return written(folder / "customers.csv", ["name", "contact", "age", "town", "spent"], rows)
