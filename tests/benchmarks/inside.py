"""What recording a run costs, and how fast the views inside a network are.

    python tests/benchmarks/inside.py [--million] [NAME ...]

Times are CPU time on one thread, the best of several tries, on the workloads of training.py.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from mlpstudio import Dataset, Model, check_gradients, load, save, starting_project
from mlpstudio.analysis.diagnosis import diagnose
from mlpstudio.analysis.hidden_space import HiddenSpace
from mlpstudio.analysis.landscape import over_parameters, over_run
from mlpstudio.analysis.layer_statistics import LayerStatistics
from mlpstudio.analysis.row_formulas import neuron_formulas
from mlpstudio.analysis.trace import NextStep, trace_data_row
from mlpstudio.analysis.update_formulas import update_of
from mlpstudio.files.contents import Contents
from mlpstudio.presets import revise
from mlpstudio.rewinding import rewind
from mlpstudio.training.checkpoints.timeline import BUDGET_BYTES
from mlpstudio.training.threads import single_thread

# rows, shape, activation, batch size, optimizer, epochs
WORKLOADS = {
    "xor": (4, (2, 6, 2), "relu", 4, "sgd", 1000),
    "plane": (250, (2, 8, 8, 2), "tanh", 10, "sgd", 100),
    "iris": (110, (4, 100, 100, 3), "relu", 100, "sgd", 300),
    "digits": (1440, (64, 128, 64, 10), "relu", 32, "adam", 15),
    "large": (20000, (784, 256, 128, 10), "relu", 128, "adam", 2),
}


def make_model(rows, shape, activation, batch, optimizer, epochs):
    random = np.random.default_rng(0)
    x = random.standard_normal((rows, shape[0]))
    y = (x @ random.standard_normal((shape[0], shape[-1]))).argmax(axis=1)
    y[: shape[-1]] = range(shape[-1])
    dataset = Dataset.from_arrays(x, y, classify=True)
    changes = {
        "data.validation_share": 0,
        "network.hidden": [{"units": units, "activation": activation} for units in shape[1:-1]],
        "network.output_activation": "softmax",
        "training.optimizer": optimizer,
        "training.learning_rate": {"sgd": 0.03, "adam": 0.001}[optimizer],
        "training.batch_size": batch,
        "stopping": {"epochs": epochs},
    }
    return Model(revise(starting_project(dataset), changes), dataset)


def seconds(job):
    start = time.thread_time()
    job()
    return time.thread_time() - start


def milliseconds(job):
    times = [seconds(job)]
    while len(times) < 20 and sum(times) < 0.5:
        times.append(seconds(job))
    return 1000 * min(times)


def recording_cost(model):
    """Against a trainer without a timeline, which still has to copy its last and best weights."""
    times = {True: [], False: []}
    while len(times[True]) < 3 or sum(times[True]) < 2:
        for records, taken in times.items():
            run = model.restarted()
            progress, (last, best) = run.trainer.progress, np.tile(run.network.parameters, (2, 1))

            def copy_only(_, parameters=run.network.parameters, last=last, best=best):
                last[:] = parameters
                best[:] = parameters

            if not records:
                progress.record = copy_only
            taken.append(seconds(run.train))
    return min(times[True]) / min(times[False]) - 1


def views(model, folder):
    trainer, network, path = model.trainer, model.network, folder / "run.mlp"
    timeline, step = trainer.timeline, NextStep(trainer)
    middle = timeline.nearest(trainer.epoch / 2)
    statistics, space = LayerStatistics(trainer), HiddenSpace(model)
    twins = [network, network.copy(timeline.parameters_at(middle))]
    x, y = trainer.examples.x[:, :-1], trainer.examples.y.T
    return {
        "the network at an epoch": lambda: network.copy(trainer.timeline.at(middle).parameters),
        "rewind": lambda: rewind(model, middle),
        "Contents.of": lambda: Contents.of(model),
        "save": lambda: save(model, path),
        "load": lambda: load(path),
        "a row and a neuron's formulas": lambda: neuron_formulas(trace_data_row(model, 0), 0, 0),
        "the next step": lambda: NextStep(trainer),
        "a parameter's update": lambda: update_of(step, 0),
        "gradient check": lambda: check_gradients(network, x, y, loss=trainer.settings.loss),
        "landscape, first picture": lambda: next(over_parameters(trainer, 0, 1).refine()),
        "landscape 60x60, two parameters": lambda: over_parameters(trainer, 0, 1).relief(),
        "landscape 60x60, whole run": lambda: over_run(trainer).relief(),
        "layer statistics, one epoch": lambda: statistics.now(network.parameters),
        "hidden space, one frame": lambda: twins.reverse() or space.through(twins[0]),
        "diagnosis": lambda: diagnose(model),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--million", action="store_true", help="also run xor for a million epochs")
    options = parser.parse_args()
    table = {"recording (target: under 5%)": []}
    with single_thread(), tempfile.TemporaryDirectory() as folder:
        for name in options.names:
            model = make_model(*WORKLOADS[name])
            table["recording (target: under 5%)"].append(f"{recording_cost(model):.1%}")
            model.train()
            for title, job in views(model, Path(folder)).items():
                table.setdefault(f"{title}, ms", []).append(f"{milliseconds(job):,.2f}")
    print("| |", " | ".join(options.names), "|\n|---|" + "---|" * len(options.names))
    for title, cells in table.items():
        print(f"| {title} |", " | ".join(cells), "|")
    if options.million:
        model = make_model(*WORKLOADS["xor"])
        model.train(1_000_000)
        timeline = model.trainer.timeline
        print(
            f"\nA million epochs: {len(timeline.epochs)} recorded, in "
            f"{timeline.nbytes / 2**20:.1f} of {BUDGET_BYTES / 2**20:.0f} MiB."
        )


if __name__ == "__main__":
    main()
