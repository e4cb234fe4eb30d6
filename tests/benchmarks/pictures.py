"""Pictures: opening 60,000, the memory to train on them, an epoch beside peers, and accuracy.

    python tests/benchmarks/pictures.py [opening] [epoch] [--test t10k-images-idx3-ubyte.gz]

The 60,000 are the bundled 5,000 twelve times over, which take as long as any others. Each form is
opened, trained for an epoch and saved by a process of its own, whose peak memory is reported.
With --test, MNIST's starting project is trained from five seeds and scored on those pictures.

Unset OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE first.
"""

import argparse
import gzip
import struct
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

from mlpstudio import Model, load, save, score

COPIES, SHAPE, BATCH = 12, (784, 128, 64, 10), 128


def many_pictures():
    dataset = Model("mnist").dataset
    return np.tile(dataset.x, (COPIES, 1)), np.tile(dataset.y, COPIES).astype(np.uint8)


def write_forms(folder):
    from PIL import Image

    x, y = many_pictures()
    idx = folder / "train-images-idx3-ubyte.gz"
    idx.write_bytes(gzip.compress(struct.pack(">4I", 0x803, len(x), 28, 28) + x.tobytes(), 1))
    (folder / "train-labels-idx1-ubyte").write_bytes(
        struct.pack(">2I", 0x801, len(y)) + y.tobytes()
    )
    np.savez_compressed(folder / "arrays.npz", images=x.reshape(-1, 28, 28), labels=y)
    once = len(x) // COPIES
    rows = np.column_stack([y, x])[:once].tolist()
    text = "".join(",".join(map(str, row)) + "\n" for row in rows).encode() * COPIES
    (folder / "table.csv").write_bytes(text)
    (folder / "table.csv.gz").write_bytes(gzip.compress(text, 1))
    for number, (pixels, label) in enumerate(zip(x, y)):
        (place := folder / "folder" / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.reshape(28, 28)).save(place / f"{number}.png")
    return [idx.name, "arrays.npz", "table.csv", "table.csv.gz", "folder", "saved.mlp"]


def open_and_train(path):
    import psutil

    started, cpu = time.perf_counter(), time.process_time()
    model = load(path) if path.suffix == ".mlp" else Model(path)
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    model.train(1)
    save(model, path.with_name("saved.mlp"), force=True)
    if sys.platform == "win32":
        peak = psutil.Process().memory_info().peak_wset
    elif sys.platform == "linux":  # `resource` would count the parent's memory too
        peak = 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    else:
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(
        f"{path.name:28} opens in {seconds:5.2f} s ({cpu:.2f} s of CPU), peak {peak / 1e6:.0f} MB"
    )


def opening():
    with tempfile.TemporaryDirectory() as folder:
        for name in write_forms(Path(folder)):
            subprocess.run([sys.executable, __file__, "--one", Path(folder, name)], check=True)


def epoch():
    from training import Workload, ours, pytorch, scikit_learn

    pixels, y = many_pictures()
    x, y = pixels / np.float32(255), y.astype(np.int64)
    work = Workload("pictures", len(x), SHAPE, "relu", BATCH, "adam", 1, 2, 1.5)
    model = Model(pixels.reshape(-1, 28, 28), y, validation_share=0, batch_size=BATCH)
    sides = {
        "MLP Studio": lambda: ours(work, x, y),
        "MLP Studio, shifts and warps": lambda: model.train(1),
        "scikit-learn": lambda: scikit_learn(work, x, y),
        "PyTorch": lambda: pytorch(work, x, y),
    }
    times = {name: [] for name in sides}
    for _ in range(3):
        for name, run in sides.items():
            started, cpu = time.perf_counter(), time.process_time()
            with warnings.catch_warnings(action="ignore"):
                run()
            times[name].append((time.perf_counter() - started, time.process_time() - cpu))
    for name, each in times.items():
        print(f"{name:28} an epoch in {min(each)[0]:.2f} s ({min(each)[1]:.2f} s of CPU)")


def accuracy(path):
    for seed in range(5):
        started = time.perf_counter()
        (model := Model("mnist", seed=seed)).train()
        seconds = time.perf_counter() - started
        print(f"seed {seed}: {score(model, path).measures['accuracy']:.2%} after {seconds:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--test", type=Path)
    parser.add_argument("--one", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        sys.exit(open_and_train(options.one))
    if options.test:
        accuracy(options.test)
    for part in opening, epoch:
        if part.__name__ in options.parts or not (options.parts or options.test):
            part()
