"""Times every export on a small and a large network: python tests/benchmarks/exports.py"""

import tempfile
import time
from functools import partial
from pathlib import Path
from timeit import repeat

import numpy as np

from mlpstudio import Dataset, Model, starting_project
from mlpstudio.files.exports import FORMATS, export


def large() -> Model:
    x = np.random.default_rng(0).random((200, 784))
    dataset = Dataset.from_arrays(x, np.arange(200) % 10, classify=True)
    hidden = [{"units": units, "activation": "relu"} for units in (256, 128)]
    return Model(starting_project(dataset).edit({"network.hidden": hidden}), dataset)


def main() -> None:
    print(f"{'network':16}{'format':10}{'CPU ms':>8}{'kB':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for model in Model("iris"), large():
            model.train(20)
            shape = "-".join(map(str, model.network.shape))
            for kind in FORMATS:
                path = Path(folder, kind)
                job = partial(export, model, kind, path)
                best = min(repeat(job, timer=time.process_time, number=1, repeat=3))
                print(f"{shape:16}{kind:10}{best * 1000:8.1f}{path.stat().st_size / 1000:8.0f}")


if __name__ == "__main__":
    main()
