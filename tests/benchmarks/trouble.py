"""The score shown beside that on fresh rows with a give-away or a slip, and the checks' time."""

import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from mlpstudio import Model
from mlpstudio.data.from_table import plan_for
from mlpstudio.tables.frames import named_values, table_of
from mlpstudio.tables.trouble import examine
from trouble_traps import shown_and_true, slipped, with_giveaway

SEEDS = 5


def scores():
    traps = {kind: with_giveaway(kind) for kind in ("sum", "logarithm", "missing")}
    traps |= {"wild target": slipped("target", 100), "wild input": slipped("warmth", 1e4)}
    print(f"{'mean score':14}{'kept: shown':>13}{'fresh':>7}{'default: shown':>17}{'fresh':>7}")
    for name, trap in traps.items():
        means = []
        for keep in "*", None:
            tables = (trap(seed) for seed in range(SEEDS))
            runs = [shown_and_true(Model(known, keep=keep), fresh) for known, fresh in tables]
            means += np.mean(runs, axis=0).tolist()
        print("{:14}{:13.2f}{:7.2f}{:17.2f}{:7.2f}".format(name, *means), flush=True)


def seconds():
    for rows, columns in (100_000, 50), (1_000_000, 10), (200, 1000), (200, 4000):
        x = np.random.default_rng(0).lognormal(size=(rows, columns)).round(2)
        table = table_of(named_values(x) + named_values(x[:, 0] + x[:, 1], "y"))
        plan, start = plan_for(table), time.process_time()
        examine(table, plan)
        print(f"{rows:,} rows by {columns:,} columns: {time.process_time() - start:.2f} s of CPU")


if __name__ == "__main__":
    scores()
    seconds()
