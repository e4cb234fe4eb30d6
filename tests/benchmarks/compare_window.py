"""The real window while a comparison runs: how long it stalls, and the Train tab's frames a second.

Run it on a display, or under `xvfb-run -s "-screen 0 1920x1080x24"`.
"""

import argparse
import sys
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer

from mlpstudio import Model

sys.path.insert(0, str(Path(__file__).parents[1]))
from isolation import isolated_window

RELU = {"vary": {"activation": ["relu", "tanh"]}, "seeds": 10}
RATES = {"vary": {"learning_rate": [], "width": []}, "seeds": 3}
TRIALS = {"vary": {"learning_rate": "0.0001..1", "l2": "1e-6..0.1"}, "random": 500, "seeds": 2}
# Name: (data, choices, whether the Train tab plays meanwhile)
WORKLOADS = {
    "Is ReLU better?": ("spiral", RELU, False),
    "grid of 60 runs": ("spiral", RATES, False),
    "five folds of digits": ("digits", {"mode": "folds"}, False),
    "500 random trials": ("iris", TRIALS, False),
    "grid, while training": ("spiral", RATES, True),
}


def wait(finished):
    """The times at which the window was free to answer a click."""
    beats, loop = [time.perf_counter()], QEventLoop()

    def beat():
        beats.append(time.perf_counter())
        if finished():
            loop.quit()

    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(beat)
    timer.start()
    loop.exec()
    timer.stop()
    return beats


def measure(window, data, choices, training):
    document, frames = window.document, []
    document.replace("Benchmark", lambda: Model(data), new_work=True)
    tab = window.tabs.turn_to("Compare")
    tab.set_up(choices)
    ready = time.perf_counter() + 2  # a user reads the form while the processes start
    wait(lambda: time.perf_counter() > ready)
    began, cpu = time.perf_counter(), time.process_time()
    tab.page.start()
    figures = {"click ms": 1000 * (time.perf_counter() - began)}
    if training:
        window.tabs.turn_to("Train")
        document.player.set_speed(0.1)
        document.player.frame_ready.connect(lambda: frames.append(time.perf_counter()))
        document.player.play()
    beats = wait(lambda: tab.page.session.runner is None)
    document.player.pause()
    seconds, gaps = beats[-1] - began, sorted(b - a for a, b in pairwise(beats))
    assert tab.page.session.comparison.finished
    figures |= {
        "seconds": seconds,
        "longest stall ms": 1000 * gaps[-1],
        "stalls over 33 ms": sum(gap > 0.033 for gap in gaps),
        "window CPU %": 100 * (time.process_time() - cpu) / seconds,
    }
    return figures | ({"frames/s": len(frames) / (beats[-1] - beats[0])} if training else {})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=WORKLOADS)
    options = parser.parse_args()
    with isolated_window() as window:
        for name in [options.only] if options.only else WORKLOADS:
            figures = measure(window, *WORKLOADS[name])
            print(f"{name:22}", "   ".join(f"{key} {value:.3g}" for key, value in figures.items()))


if __name__ == "__main__":
    main()
