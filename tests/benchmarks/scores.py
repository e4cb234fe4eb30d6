"""How well the untouched starting network for a table scores, beside scikit-learn's default MLP.

    python tests/benchmarks/scores.py [FOLDER]

FOLDER holds the public files named in TABLES; any that are absent are skipped. Built-in data is
treated as a user's own table, so its tuned presets play no part.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from mlpstudio import Model, starting_project
from mlpstudio.analysis.metrics import judged

SPLITS, FOLDS, SHUFFLES, TOLERANCE = 10, 5, 3, 0.01
# The data, its target, and the five-fold accuracy or R² of scikit-learn 1.9's default MLP with
# imputing, scaling and one-hot encoding set up by hand.
TABLES = [
    ("iris", None, 0.947),
    ("wine", None, 0.978),
    ("digits", None, 0.977),
    ("penguins.csv", "species", 0.997),
    ("breast-cancer-wisconsin.data", 11, 0.964),
    ("auto-mpg.data", 1, 0.877),
    ("Advertising.csv", "sales", 0.974),
    ("winequality-red.csv", "quality", 0.372),
]
REGRESSIONS = ("auto-mpg.data", "Advertising.csv", "winequality-red.csv")


def trained(dataset, seed):
    model = Model(
        starting_project(dataset).edit({"data.seed": seed, "network.seed": seed}), dataset
    )
    model.train()
    return model


def fold_scores(dataset, seed):
    """Each fold's rows choose nothing: early stopping uses a share of the other rows."""
    order = np.random.default_rng(seed).permutation(len(dataset))
    if dataset.classifies:
        order = order[np.argsort(dataset.y[order], kind="stable")]
    for fold in range(FOLDS):
        held_out = order[fold::FOLDS]
        rest = np.setdiff1d(order, held_out)
        model = trained(replace(dataset, x=dataset.x[rest], y=dataset.y[rest]), seed * FOLDS + fold)
        yield judged(model, held_out, model.answers(dataset.x[held_out])).score


def main(folder):
    print(f"{'data':30}{'splits':>8}{'folds':>8}{'peer':>8}{'seconds':>9}")
    short = False
    for name, target, peer in TABLES:
        if target is not None and not (folder / name).exists():
            print(f"{name:30}  skipped: not in {folder}")
            continue
        choices = {"target": target, "classify": name not in REGRESSIONS}
        dataset = (Model(name) if target is None else Model(folder / name, **choices)).dataset
        start = time.perf_counter()
        splits = np.mean([trained(dataset, s).results().validation.score for s in range(SPLITS)])
        seconds = (time.perf_counter() - start) / SPLITS
        folds = np.mean([list(fold_scores(dataset, seed)) for seed in range(SHUFFLES)])
        missed = min(splits, folds) < peer - TOLERANCE
        short |= missed
        print(
            f"{name:30}{splits:8.3f}{folds:8.3f}{peer:8.3f}{seconds:9.2f}{'  SHORT' * int(missed)}"
        )
    return int(short)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else ".")))
