"""A model of an untidy table, and rows for it in every spelling, with what each value means."""

import math
import random
from datetime import UTC, date, datetime, timedelta, timezone
from typing import NamedTuple

import numpy as np

from mlpstudio import Model, load, save
from support import written

GAP, REFUSED, POOLED = math.nan, "refused", -1
DAY = 19_724  # 2024-01-02
TOKYO = timezone(timedelta(hours=9))
COLOURS = ["dark blue", "grün", "red"]
RARE = ["amber", "teal"]  # in one row each

# For each column, raw values and their meanings, worked out by hand. The first is tidy.
MEANINGS = {
    "size": [
        (1250.5, 1250.5), ("1.200", 1200), ("1,200", 1.2), ("1.250,5", 1250.5), ("2.5", 2.5),
        (" 40 ", 40), ("<10", 10), ("−7", -7), ("1e3", 1000), (None, GAP), ("n.a.", GAP),
        ("--", GAP), (math.nan, GAP), ("big", REFUSED), ("60%", REFUSED), ("1.2.3", REFUSED),
    ],
    "ticket": [(3101, 3101), ("3101", 3101), ("PC 17599", GAP), ("LINE", GAP), ("", GAP)],
    "share": [(0.5, 0.5), ("50%", 0.5), ("12 %", 0.12), ("?", GAP), (80, REFUSED), ("80", REFUSED)],
    "load": [(70, 70), ("70 kg", 70), ("70KGS", 70), (-999, GAP), ("-999", GAP), ("9 lb", REFUSED)],
    "when": [
        (date(2024, 1, 2), DAY), ("2024-01-02", DAY), ("02/01/2024", DAY), ("2 Jan 2024", DAY),
        ("2024-01-02T00:00:00+09:00", DAY - 0.375), (datetime(2024, 1, 2, 6), DAY + 0.25),
        (datetime(2024, 1, 2, tzinfo=TOKYO), DAY - 0.375), (datetime(2024, 1, 2, tzinfo=UTC), DAY),
        (np.datetime64("2024-01-02T12:00", "ns"), DAY + 0.5), ("20240102", DAY), ("NaT", GAP),
        ("soon", REFUSED), ("31/02/2024", REFUSED),
    ],
    "colour": [
        ("red", "red"), (" RED ", "red"), ("Red.", "red"), ("Dark  Blue", "dark blue"),
        ("GRÜN", "grün"), ("amber", POOLED), ("pink", POOLED), ("r.d", POOLED), ("n.a.", GAP),
        (None, GAP), ("Unknown", GAP),
    ],
    "doors": [
        ("2", "2"), (2, "2"), (1.0, "1"), ("2,0", "2"), ("01", "1"), ("More", "more"), (7, POOLED),
    ],
}  # fmt: skip


class Row(NamedTuple):
    values: dict
    meanings: dict

    @property
    def refused_column(self):
        return next((name for name, each in self.meanings.items() if each == REFUSED), None)

    def coded(self, model):
        """As the data set would hold it."""
        columns = zip(model.dataset.schema.inputs, self.meanings.values())
        return [c.categories.index(m) if isinstance(m, str) else m for c, m in columns]

    def answer(self, model):
        network = model.active_network("float64")
        return model.answers(np.array([self.coded(model)], float), network)[0, 0]

    def texts(self):
        """As a spreadsheet with decimal commas saves them."""
        return [
            ""
            if each is None
            else str(each).replace(".", ",")
            if type(each) is float
            else str(each)
            for each in self.values.values()
        ]


def awkward_rows(seed=0):
    """Every value occurs, beside a random choice of the other columns' readable ones."""
    chance = random.Random(seed)
    readable = {
        name: [pair for pair in pairs if pair[1] != REFUSED] for name, pairs in MEANINGS.items()
    }
    for name, pairs in MEANINGS.items():
        for pair in pairs:
            chosen = {each: chance.choice(readable[each]) for each in MEANINGS} | {name: pair}
            yield Row(*(dict(zip(chosen, part)) for part in zip(*chosen.values())))


def saved_model(folder):
    """Trained on a table with decimal commas, and reopened from `folder`/model.mlp."""
    rows = [
        [
            f"{n * 13},5",
            "not issued" if n % 30 == 0 else 3000 + n * n % 211,
            f"{n % 70 + 10}%",
            "-999" if n % 10 == 3 else f"{50 + n % 41} kg",
            f"{n % 28 + 1:02}/{n % 3 + 1:02}/2024",
            RARE[n] if n < len(RARE) else COLOURS[n % 3],
            ("1", "2", "more", "2")[n % 4],
            f"{n * 7 % 90 + n},25",
        ]
        for n in range(120)
    ]
    model = Model(written(folder / "untidy.csv", [*MEANINGS, "price"], rows, ";"), hidden=(6,))
    model.train(3)
    save(model, folder / "model.mlp")
    return load(folder / "model.mlp")
