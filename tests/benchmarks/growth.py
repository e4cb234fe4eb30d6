"""How time and memory grow at ten times the rows, columns, parameters and epochs.

Each job reads a table, trains, saves, loads and predicts. Memory is the peak that Python traces.
"""

import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

from mlpstudio import Model, load, save

USUAL = {"rows": 10_000, "columns": 20, "units": 64, "epochs": 10}


def job(table, units, epochs):
    model = Model(table)
    hidden = [{"units": units, "activation": "relu"}]
    model = model.under(model.project.edit({"network.hidden": hidden, "training.batch_size": 64}))
    model.train(epochs)
    save(model, table.with_suffix(".mlp"))
    load(table.with_suffix(".mlp")).predict(table)


def measure(rows, columns, units, epochs):
    x = np.random.default_rng(0).normal(size=(rows, columns + 1))
    with tempfile.TemporaryDirectory() as folder:
        table, seconds = Path(folder, "table.csv"), []
        np.savetxt(table, x, "%.4f", ",")
        for _ in range(3):
            started = time.perf_counter()
            job(table, units, epochs)
            seconds.append(time.perf_counter() - started)
        tracemalloc.start()
        job(table, units, epochs)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return min(seconds), peak / 1e6


if __name__ == "__main__":
    usual = measure(**USUAL)
    print(f"{USUAL}: {usual[0]:.2f} s, {usual[1]:.0f} MB")
    for name, value in USUAL.items():
        seconds, megabytes = np.divide(measure(**USUAL | {name: 10 * value}), usual)
        print(f"10 × {name}: {seconds:.1f} × the time, {megabytes:.1f} × the memory")
