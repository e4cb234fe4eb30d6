"""Time and memory to read a large table, beside pandas, in one run.

    python tests/benchmarks/tables.py [--rows N] [--repeats N] [NAME ...]

pandas is told each file's separator and decimal mark; we are told nothing. The target is
twice pandas' time plus a second. "stall" is the longest that another thread had to wait, and
"memory" the most that reading added to the process, as a multiple of the numbers' 8 bytes each.
"""

import argparse
import multiprocessing
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from mlpstudio.errors import StudioError
from mlpstudio.tables.limits import MAX_TEXTS
from mlpstudio.tables.reader import read_table

COLUMNS = 12


def with_text(frame, rng):
    return frame.assign(x0=rng.choice(["red", "green", "light blue"], len(frame)))


def with_ids_and_dates(frame, rng):
    seconds = pd.to_datetime(rng.integers(0, 2e9, len(frame)), unit="s")
    return frame.assign(x0=[f"id{i}" for i in range(len(frame))], x1=seconds)


# For each file: what changes in the numbers, and how it is written.
FILES = {
    "plain": (None, {}),
    "long": (lambda frame, rng: frame / 7, {}),
    "text": (with_text, {}),
    "missing": (lambda frame, rng: frame.mask(rng.random(frame.shape) < 0.05), {}),
    "na": (lambda frame, rng: frame.mask(rng.random(frame.shape) < 0.05), {"na_rep": "NA"}),
    "quoted": (with_text, {"quoting": 1}),
    "commas": (None, {"sep": ";", "decimal": ","}),
    "ids": (with_ids_and_dates, {}),
}


def write(path, name, rows):
    change, spelling = FILES[name]
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(0, 50, (rows, COLUMNS)).round(4)).add_prefix("x")
    (change(frame, rng) if change else frame).to_csv(path, index=False, **spelling)


def best_time(read, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        read()
        times.append(time.process_time() - start)
    return min(times)


def watch(path):
    """The longest stall and the added memory, seen from a thread that stands in for the window."""
    process = psutil.Process()
    before = peak = process.memory_info().rss
    reader = threading.Thread(target=read_table, args=(path,))
    stall, last = 0.0, time.perf_counter()
    reader.start()
    while reader.is_alive():
        time.sleep(0.001)
        stall = max(stall, time.perf_counter() - last)
        peak = max(peak, process.memory_info().rss)
        last = time.perf_counter()
    return stall, peak - before


def measure(path, name, rows, repeats):
    write(path, name, rows)
    spelling = {key: value for key, value in FILES[name][1].items() if key != "na_rep"}
    peer = best_time(lambda: pd.read_csv(path, **spelling), repeats)
    ours = best_time(lambda: read_table(path), repeats)
    with multiprocessing.get_context("spawn").Pool(1) as fresh:
        stall, memory = fresh.apply(watch, (path,))
    print(
        f"{name:8}{path.stat().st_size / 1e6:8.0f}{ours:8.2f}{peer:10.2f}{2 * peer + 1:10.2f}"
        f"{stall * 1000:10.0f}{memory / (rows * COLUMNS * 8):8.1f}",
        flush=True,
    )


def time_refusal(path):
    rows = (f"a{i},b{i},c{i},{i % 7}\n" for i in range(MAX_TEXTS // 2))
    path.write_text("a,b,c,y\n" + "".join(rows))
    start = time.process_time()
    try:
        read_table(path)
    except StudioError as error:
        print(f"{time.process_time() - start:.2f} s (target 2 s) to refuse {error}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(FILES))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print("file          MB  ours s  pandas s  target s  stall ms  memory")
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.names or FILES:
            measure(Path(folder, "table.csv"), name, arguments.rows, arguments.repeats)
        if not arguments.names:
            time_refusal(Path(folder, "texts.csv"))


if __name__ == "__main__":
    main()
