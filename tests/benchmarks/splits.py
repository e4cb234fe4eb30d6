"""The score that is shown beside the score on fresh rows, and the time that the checks take."""

import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from mlpstudio import Model
from mlpstudio.data.from_table import plan_for
from mlpstudio.data.split import split_rows
from mlpstudio.data.split_keys import split_keys
from mlpstudio.intake import dataset_of
from mlpstudio.presets import starting_project
from mlpstudio.tables.frames import named_values, table_of
from split_traps import START, TRAPS, shown_and_true

SEEDS = 20
ROWS, COLUMNS = 100_000, 50


def scores():
    print(f"{'mean R²':18}{'random: shown':>15}{'fresh':>7}{'proposed: shown':>18}{'fresh':>7}")
    for trap in TRAPS:
        means = []
        for overruled in {"split": "random"}, {}:
            runs = []
            for seed in range(SEEDS):
                known, fresh = trap(seed)
                model = Model(known, target="level", seed=seed, **overruled)
                runs.append(shown_and_true(model, fresh))
            means += np.mean(runs, axis=0).tolist()
        print("{:18}{:15.2f}{:7.2f}{:18.2f}{:7.2f}".format(trap.__name__, *means), flush=True)


def seconds():
    random = np.random.default_rng(0)
    x = random.normal(size=(ROWS, COLUMNS))
    cases = {
        "ordinary": (x, {}),
        "few values": (np.sign(x) * (np.arange(COLUMNS) < 12) + (x > 3), {}),
        "copies": (x[random.integers(ROWS // 2, size=ROWS)], {}),
        "recording": (x.cumsum(axis=0), {}),
        "subjects": (x, {"patient": random.integers(5000, size=ROWS)}),
        "shuffled dates": (x, {f"date {n}": START + random.permutation(ROWS) for n in range(3)}),
    }
    for name, (values, more) in cases.items():
        table = table_of(named_values(more | {f"c{at}": each for at, each in enumerate(values.T)}))
        plan, (dataset, _) = plan_for(table, "c0"), dataset_of(table, target="c0")
        start = time.process_time()
        split_keys(table, plan, np.arange(ROWS), [])
        settings = starting_project(dataset).data
        split_rows(dataset, settings)
        print(f"{name:18}{settings.split:8}{time.process_time() - start:.2f} s")


if __name__ == "__main__":
    seconds()
    scores()
