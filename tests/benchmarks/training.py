"""Training time beside scikit-learn, PyTorch and JAX, in one run.

    python tests/benchmarks/training.py [--other] [--repeats N] [NAME ...]

Every side starts from float32 arrays in memory, and its time includes building the network. Ours
also measures loss and accuracy before training and after every epoch (on a sample of a long table);
the peers keep only their running mean of the batch losses, which costs them next to nothing.
JAX, if it is installed, compiles the whole run as one program. That counts, since users change
networks all the time.

Unset OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE first. The last line names the BLAS kernel that ran.

"In products" is the time that our multiplications would take at the speed of one large matrix
product on this machine, with as many threads as the workload uses, as a share of our time.
"""

import argparse
import time
import warnings
from importlib.util import find_spec
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_info

from mlpstudio import Layer, Network, Trainer
from mlpstudio.training.measuring.monitor import CURVE_ROWS, LONG_TABLE
from mlpstudio.training.threads import threads_for


class Workload(NamedTuple):
    name: str
    rows: int
    shape: tuple
    activation: str
    batch: int
    optimizer: str
    epochs: int
    over_sklearn: float
    over_torch: float


STANDARD = [
    Workload("xor", 4, (2, 6, 2), "relu", 4, "sgd", 1000, 6, 3),
    Workload("plane", 250, (2, 8, 8, 2), "tanh", 10, "sgd", 100, 5, 3),
    Workload("iris", 110, (4, 100, 100, 3), "relu", 100, "sgd", 300, 3, 3),
    Workload("digits", 1440, (64, 128, 64, 10), "relu", 32, "adam", 15, 4, 3),
    Workload("large", 20000, (784, 256, 128, 10), "relu", 128, "adam", 3, 2.5, 1.5),
]
OTHER = [
    Workload("like xor", 8, (3, 5, 3), "tanh", 8, "sgd", 800, 6, 3),
    Workload("like plane", 333, (3, 12, 6, 4), "relu", 16, "adam", 90, 5, 3),
    Workload("like iris", 140, (13, 80, 120, 3), "relu", 64, "sgd", 200, 3, 3),
    Workload("like digits", 2000, (40, 96, 96, 7), "tanh", 50, "adam", 12, 4, 3),
    Workload("like large", 12000, (500, 300, 100, 20), "relu", 100, "adam", 2, 2.5, 1.5),
]
RATE = {"sgd": 0.03, "adam": 0.001}


def make_data(work):
    random = np.random.default_rng(0)
    x = random.standard_normal((work.rows, work.shape[0]), dtype=np.float32)
    y = (x @ random.standard_normal((work.shape[0], work.shape[-1]))).argmax(axis=1)
    y[: work.shape[-1]] = range(work.shape[-1])
    return x, y


def ours(work, x, y):
    hidden = [Layer(units, work.activation) for units in work.shape[1:-1]]
    network = Network(work.shape[0], [*hidden, Layer(work.shape[-1], "softmax")])
    settings = {"optimizer": work.optimizer, "learning_rate": RATE[work.optimizer]}
    return Trainer(network, x, y, batch_size=work.batch, **settings).fit(work.epochs).train_loss[1:]


def scikit_learn(work, x, y):
    peer = MLPClassifier(
        work.shape[1:-1],
        activation=work.activation,
        solver=work.optimizer,
        learning_rate_init=RATE[work.optimizer],
        batch_size=work.batch,
        max_iter=work.epochs,
        n_iter_no_change=work.epochs,
        alpha=0,
        momentum=0,
        random_state=0,
    )
    return peer.fit(x, y).loss_curve_


def pytorch(work, x, y):
    bend = {"relu": torch.nn.ReLU, "tanh": torch.nn.Tanh}[work.activation]
    layers = [part for pair in pairwise(work.shape) for part in (torch.nn.Linear(*pair), bend())]
    network = torch.nn.Sequential(*layers[:-1])
    rule = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}[work.optimizer]
    optimizer = rule(network.parameters(), lr=RATE[work.optimizer])
    x, y, losses = torch.from_numpy(x), torch.from_numpy(y), []
    for _ in range(work.epochs):
        total = 0.0
        for rows in torch.randperm(work.rows).split(work.batch):
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(network(x[rows]), y[rows])
            loss.backward()
            optimizer.step()
            total += loss.item() * len(rows)
        losses.append(total / work.rows)
    return losses


def with_jax(work, x, y):
    import jax

    jax.clear_caches()
    bend, rate = getattr(jax.nn, work.activation), RATE[work.optimizer]
    random, whole = np.random.default_rng(0), work.rows // work.batch * work.batch
    start = [
        (random.normal(0, a**-0.5, (a, b)).astype("f"), np.zeros(b, "f"))
        for a, b in pairwise(work.shape)
    ]

    def run(layers, x, y, orders):
        def loss_of(layers, rows):
            values = x[rows]
            for weights, biases in layers[:-1]:
                values = bend(values @ weights + biases)
            logs = jax.nn.log_softmax(values @ layers[-1][0] + layers[-1][1])
            return -jax.numpy.take_along_axis(logs, y[rows, None], 1).mean()

        def step(state, rows):
            layers, mean, square, count = state
            loss, move = jax.value_and_grad(loss_of)(layers, rows)
            if work.optimizer == "adam":
                mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, move)
                square = jax.tree.map(lambda s, g: 0.999 * s + 0.001 * g * g, square, move)
                size = (1 - 0.999**count) ** 0.5 / (1 - 0.9**count)
                move = jax.tree.map(lambda m, s: size * m / (s**0.5 + 1e-8), mean, square)
            layers = jax.tree.map(lambda p, g: p - rate * g, layers, move)
            return (layers, mean, square, count + 1), loss

        def epoch(state, order):
            state, losses = jax.lax.scan(step, state, order[:whole].reshape(-1, work.batch))
            if whole < work.rows:
                state, _ = step(state, order[whole:])
            return state, losses.mean()

        zeros = jax.tree.map(jax.numpy.zeros_like, layers)
        return jax.lax.scan(epoch, (layers, zeros, zeros, 1.0), orders)

    orders = np.array([random.permutation(work.rows) for _ in range(work.epochs)])
    return jax.block_until_ready(jax.jit(run)(start, x, y, orders))[1]


def time_in_products(work):
    sizes = [(a + 1) * b for a, b in pairwise(work.shape)]
    measuring = sum(sizes) * (work.epochs + 1) * (work.batch < work.rows)
    measuring *= CURVE_ROWS if work.rows > LONG_TABLE else work.rows
    multiplications = work.rows * (3 * sum(sizes) - sizes[0]) * work.epochs + measuring
    (left, right, out), taken = np.ones((3, 1024, 1024), np.float32), []
    with threads_for(sum(sizes) * work.batch):
        for _ in range(20):
            start = time.perf_counter()
            left.dot(right, out)
            taken.append(time.perf_counter() - start)
    return 1000 * min(taken) * multiplications / 1024**3


def best_times(work, repeats):
    x, y = make_data(work)
    times = {
        side: [] for side in [ours, scikit_learn, pytorch] + [with_jax] * bool(find_spec("jax"))
    }
    for _ in range(repeats):
        for side, taken in times.items():
            time.sleep(0.2)  # lets the other side's worker threads stop spinning
            start = time.perf_counter()
            losses = side(work, x, y)
            taken.append(time.perf_counter() - start)
            assert len(losses) == work.epochs
    return [1000 * min(taken) for taken in times.values()]


def versus(peer, own, target):
    verdict = (
        "" if target is None else f" ({'meets' if peer / own >= target else 'MISSES'} {target}x)"
    )
    return f"{peer:.0f} ms, {peer / own:.1f}x{verdict}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--other", action="store_true", help="other shapes of like size")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| workload | MLP Studio | scikit-learn | PyTorch | JAX | in products |")
    print("|---" * 6 + "|")
    for work in OTHER if options.other else STANDARD:
        if not options.names or work.name in options.names:
            own, sklearn_time, torch_time, *jax_time = best_times(work, options.repeats)
            jax_text = versus(*jax_time, own, None) if jax_time else "not installed"
            print(
                f"| {work.name} | {own:.0f} ms | {versus(sklearn_time, own, work.over_sklearn)} "
                f"| {versus(torch_time, own, work.over_torch)} | {jax_text} "
                f"| {time_in_products(work) / own:.0%} |"
            )
    for library in threadpool_info():
        if library["user_api"] == "blas":
            kernel = library.get("architecture", "unknown")
            print(f"{library['prefix']}: {kernel} kernel, {library['num_threads']} threads")


if __name__ == "__main__":
    main()
