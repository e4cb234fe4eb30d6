"""The real window at top speed: frames and epochs a second, first paint and memory.

Run it on a display, or under `xvfb-run -s "-screen 0 1920x1080x24"`.
"""

import argparse
import json
import math
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
SECONDS = 4
# Each workload, with the tab and the choices that show it.
WORKLOADS = {
    "plane": ("Train", {}),
    "spiral": ("Train", {}),
    "iris 4-100-100-3": ("Train", {}),
    "digits 64-128-64-10": ("Train", {}),
    "mnist 784-128-64-10": ("Train", {}),
    "mnist 784-128-64-10, mistakes": ("Train", {"answers": "confusion"}),
    "autoencoder": ("Train", {}),
    "autoencoder, map": ("Train", {"answers": "map"}),
    "100,000 rows": ("Train", {}),
    "100,000 rows, effects": ("Train", {"answers": "effects"}),
    "sine, neurons": ("Train", {"answers": "neurons"}),
    "24 layers": ("Train", {}),
    "24 layers, histograms": ("Layers", {"page": "histograms"}),
    "99 layers": ("Train", {}),
}


def workload(name):
    import numpy as np

    from mlpstudio import Dataset, Model, starting_project

    def layers(activation, *units):
        return {"network.hidden": [{"units": n, "activation": activation} for n in units]}

    def deep(count):
        layer = {"units": 24, "activation": "sigmoid", "norm": "batch", "residual": True}
        return "digits", {"network.hidden": [layer] * count}

    if name == "autoencoder":
        return Model("mnist", autoencoder=True, hidden=(128, 2, 128), epochs=1_000_000)
    if name == "100,000 rows":
        x = np.random.default_rng(0).normal(size=(100_000, 12))
        dataset = Dataset.from_arrays(x, x[:, 0] * x[:, 1] > x[:, 2], classify=True)
        project = starting_project(dataset)
    else:
        dataset, plain = None, {"training.optimizer": "sgd", "training.learning_rate": 0.03}
        source, changes = {
            "plane": (
                "circles",
                layers("tanh", 8, 8)
                | plain
                | {
                    "data.rows": 500,
                    "data.validation_share": 0.5,
                    "training.batch_size": 10,
                    "network.output_activation": "softmax",
                    "training.loss": "categorical_cross_entropy",
                },
            ),
            "spiral": ("spiral", {}),
            "iris 4-100-100-3": ("iris", layers("relu", 100, 100)),
            "digits 64-128-64-10": ("digits", layers("relu", 128, 64)),
            "mnist 784-128-64-10": ("mnist", layers("relu", 128, 64)),
            "sine": ("sine", layers("relu", 32)),
            "24 layers": deep(24),
            "99 layers": deep(99),
        }[name]
        project = starting_project(source).edit(changes)
    return Model(project.edit({"stopping.epochs": 1_000_000, "stopping.patience": None}), dataset)


def measure(name, size):
    """In a process of its own, so that start-up and memory are the program's."""
    from isolation import isolated_window

    with isolated_window(*map(int, size.split("x"))) as window:
        print(json.dumps(figures_of(window, name)))


def figures_of(window, name):
    import psutil
    from PySide6.QtCore import QCoreApplication, QEvent, QObject, QTimer

    app = QCoreApplication.instance()
    paints = []

    class Counter(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint:
                paints.append(time.time())
            return False

    counter = Counter()
    window.tabs.current.diagram.installEventFilter(counter)
    while not paints:
        app.processEvents()
    first_paint, player = time.time(), window.document.player
    window.document.replace("Benchmark", lambda: workload(name.partition(", ")[0]))
    tab, choices = WORKLOADS[name]
    window.tabs.setCurrentIndex(window.tabs.titles.index(tab))
    window.tabs.current.set_up(choices)
    if tab == "Layers":
        window.tabs.current.page.gradients.plot.viewport().installEventFilter(counter)
    player.set_speed(math.inf)
    QTimer.singleShot(500, paints.clear)
    QTimer.singleShot(500, player.play)
    QTimer.singleShot(500 + 1000 * SECONDS, app.exit)
    before = time.thread_time()
    app.exec()
    return {
        "first paint": first_paint,
        "frames/s": len(paints) / SECONDS,
        "CPU ms/frame": 1000 * (time.thread_time() - before) / len(paints),
        "epochs/s": player.model.trainer.epoch / SECONDS,
        "longest gap ms": 1000 * max(b - a for a, b in pairwise(paints)),
        "MB": psutil.Process().memory_info().rss / 1e6,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", help="measure this workload in this process")
    parser.add_argument("--size", default="1280x720")
    options = parser.parse_args()
    if options.only:
        measure(options.only, options.size)
        return
    for name in WORKLOADS:
        started = time.time()
        command = [sys.executable, __file__, "--only", name, "--size", options.size]
        figures = json.loads(subprocess.check_output(command))
        figures["first paint"] -= started
        print(f"{name:30}", "   ".join(f"{key} {value:.4g}" for key, value in figures.items()))


if __name__ == "__main__":
    main()
