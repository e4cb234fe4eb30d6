"""Many runs beside scikit-learn, in one run. Both sides may use every core.

    python tests/benchmarks/comparison.py [--other] [--repeats N]

Each side starts from arrays in memory and ends with scores on held-out rows. Both keep their
worker processes between calls, so the best time is one with the processes running. "First call"
is the same job in a new interpreter, which must start them; imports are left out of it.
"""

import argparse
import subprocess
import sys
import time
import warnings
from typing import NamedTuple

import numpy as np

from mlpstudio import Dataset, Model, starting_project
from mlpstudio.comparison import compare, cross_validate
from mlpstudio.presets import revise
from mlpstudio.workers.pool import shared_pool


class Workload(NamedTuple):
    source: str
    rows: int | None
    hidden: tuple
    activation: str
    batch: int
    optimizer: str
    rate: float
    epochs: int

    def arrays(self):
        changes = {"data.rows": self.rows} if self.rows else {}
        dataset = Model(revise(starting_project(self.source), changes)).dataset
        order = np.random.default_rng(0).permutation(len(dataset))
        return dataset.x[order], dataset.y[order]

    def model(self, x, y):
        dataset = Dataset.from_arrays(x, y, classify=True)
        changes = {
            "network.hidden": [{"units": n, "activation": self.activation} for n in self.hidden],
            "network.output_activation": "softmax",
            "training.optimizer": self.optimizer,
            "training.learning_rate": self.rate,
            "training.batch_size": self.batch,
            "training.l2": 0,  # as the peer's alpha
            "training.input_penalty": 0,
            "training.schedule": "constant",
            "data": {"validation_share": 0.5},  # only scaled, as the peer's inputs are
            "stopping": {"epochs": self.epochs},
        }
        return Model(revise(starting_project(dataset), changes), dataset)

    def peer(self, seed=0):
        from sklearn.neural_network import MLPClassifier
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        network = MLPClassifier(
            self.hidden,
            activation=self.activation,
            solver=self.optimizer,
            learning_rate_init=self.rate,
            batch_size=self.batch,
            max_iter=self.epochs,
            n_iter_no_change=self.epochs,
            alpha=0,
            momentum=0,
            random_state=seed,
        )
        return make_pipeline(StandardScaler(), network)


# Half of the plane's rows are held out, so 250 train.
STANDARD = (
    Workload("circles", 500, (8, 8), "tanh", 10, "sgd", 0.03, 100),
    Workload("digits", None, (128, 64), "relu", 32, "adam", 0.001, 15),
)
OTHER = (
    Workload("moons", 666, (12, 6), "relu", 16, "adam", 0.003, 90),
    Workload("digits", None, (96, 96), "tanh", 50, "adam", 0.001, 25),
)


def our_seeds(work, x, y):
    return compare(work.model(x, y), seeds=25).standing().score.mean


def peer_seed(work, x, y, seed):
    warnings.simplefilter("ignore")
    return work.peer(seed).fit(x[::2], y[::2]).score(x[1::2], y[1::2])


def peer_seeds(work, x, y):
    from joblib import Parallel, delayed

    x = x.astype(np.float32)
    return np.mean(Parallel(-1)(delayed(peer_seed)(work, x, y, seed) for seed in range(25)))


def our_folds(work, x, y):
    return cross_validate(work.model(x, y), 5).standing().score.mean


def peer_folds(work, x, y):
    from sklearn.model_selection import StratifiedKFold, cross_val_score

    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return cross_val_score(work.peer(), x.astype(np.float32), y, cv=folds, n_jobs=-1).mean()


def eighty_runs(work, x, y):
    rates = [work.rate * factor for factor in (0.1, 0.3, 1, 3)]
    return compare(work.model(x, y), {"learning_rate": rates}, seeds=20).winner().score


def one_run(work, x, y):
    return work.model(x, y).train().validation_score[-1]


SIDES = {
    side.__name__: (side, workload)
    for workload, sides in enumerate(
        [(our_seeds, peer_seeds, eighty_runs, one_run), (our_folds, peer_folds)]
    )
    for side in sides
}


def timed(name, workloads, repeats):
    side, workload = SIDES[name]
    work = workloads[workload]
    arrays, times = work.arrays(), []
    for _ in range(repeats):
        start = time.perf_counter()
        score = side(work, *arrays)
        times.append(time.perf_counter() - start)
        time.sleep(0.2)
    return 1000 * min(times), score


def first_call(name, other):
    command = [sys.executable, __file__, "--once", name, *["--other"] * other]
    return float(subprocess.run(command, capture_output=True, check=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--other", action="store_true", help="other shapes of like size")
    parser.add_argument("--repeats", type=int, default=4)
    parser.add_argument("--once", choices=SIDES, help=argparse.SUPPRESS)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    workloads = OTHER if options.other else STANDARD
    if options.once:
        if options.once.startswith("peer"):
            workloads[0].peer()  # imports
        print(timed(options.once, workloads, 1)[0])
        return

    shared_pool().warm()
    print("| job | MLP Studio | scikit-learn | ratio | first call |\n|---|---|---|---|---|")
    for title, job, target in ("25 seeds, plane", "seeds", 15), ("5 folds, digits", "folds", 3):
        names = f"our_{job}", f"peer_{job}"
        (own, own_score), (peer, peer_score) = (timed(n, workloads, options.repeats) for n in names)
        own_first, peer_first = (first_call(name, options.other) for name in names)
        print(
            f"| {title} | {own:.0f} ms, accuracy {own_score:.3f} "
            f"| {peer:.0f} ms, accuracy {peer_score:.3f} "
            f"| {peer / own:.1f}x ({'meets' if peer / own >= target else 'MISSES'} {target}x) "
            f"| {own_first:.0f} and {peer_first:.0f} ms, {peer_first / own_first:.1f}x |"
        )
    many, one = (timed(n, workloads, options.repeats)[0] for n in ("eighty_runs", "one_run"))
    print(
        f"\n80 small runs take {many:.0f} ms, the time of {many / one:.1f} single ones of "
        f"{one:.0f} ms ({'meets' if many / one <= 12 else 'MISSES'} 12); "
        f"{first_call('eighty_runs', options.other):.0f} ms as a first call."
    )


if __name__ == "__main__":
    main()
