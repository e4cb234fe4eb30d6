"""Frames a second while the timeline is dragged, and what hidden tabs and the diagnosis cost.

Run it on a display, or under `xvfb-run -s "-screen 0 1920x1080x24"`.
"""

import argparse
import math
import sys
import time
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from window import workload

from mlpstudio.analysis.diagnosis import diagnose

sys.path.insert(0, str(Path(__file__).parents[1]))
from isolation import isolated_window

TARGET = 28
MOVES, SECONDS, ROUNDS = 60, 1.5, 3
WORKLOADS = {"plane": 300, "iris 4-100-100-3": 300, "digits 64-128-64-10": 60, "100,000 rows": 12}


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def views(window):
    """Turn to the Train tab and then to each page of the Layers tab."""
    window.tabs.turn_to("Train")
    yield "Train"
    for chip in window.tabs.turn_to("Layers").chips.buttons.values():
        chip.click()
        yield chip.text()


def dragging(app, window):
    """Every move lands on another epoch, and is painted before the next."""
    bar, player = window.transport.timeline, window.document.player
    epochs, frames = player.frame.timeline.epochs, []
    stops = epochs[:: max(len(epochs) // 10, 1)]

    def count():
        frames.append(player.frame.epoch)

    def point(epoch):
        return bar.mapTo(window, bar.pixel_at(epoch).toPoint())

    QTest.mousePress(window.windowHandle(), Qt.MouseButton.LeftButton, pos=point(stops[-1]))
    player.frame_ready.connect(count)
    started = time.perf_counter()
    for move in range(MOVES):
        QTest.mouseMove(window.windowHandle(), point(stops[move % len(stops)]))
        app.processEvents()
    seconds = time.perf_counter() - started
    player.frame_ready.disconnect(count)
    QTest.mouseRelease(window.windowHandle(), Qt.MouseButton.LeftButton, pos=point(0))
    return len(frames) / seconds


def training(window):
    """Epochs a second, and the window's own CPU time for a frame, which other load sways less."""
    player, rates, costs, frames = window.document.player, [], [], []
    window.tabs.turn_to("Train")
    player.frame_ready.connect(count := lambda: frames.append(1))
    for _ in range(ROUNDS):
        window.document.replace("Benchmark", lambda: workload("plane"))
        wait(0.3)
        frames.clear()
        started = time.thread_time()
        player.set_speed(math.inf)
        player.play()
        wait(SECONDS)
        player.seek(None)
        rates.append(player.frame.end / SECONDS)
        costs.append((time.thread_time() - started) / len(frames))
    player.frame_ready.disconnect(count)
    return f"{max(rates):.0f} epochs/s, {1000 * min(costs):.1f} ms a frame"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="1280x720")
    options = parser.parse_args()
    with isolated_window(*map(int, options.size.split("x"))) as window:
        report(QCoreApplication.instance(), window)


def report(app, window):
    wait(0.5)

    print("others never shown:", training(window))
    for title in window.tabs.titles:
        window.tabs.turn_to(title)
        wait(0.2)
    for _ in views(window):
        wait(0.2)
    wait(3)  # the Compare tab starts its processes when it is first shown
    print("all shown before:  ", training(window))

    print(f"frames/s while dragging (target {TARGET}), and the cost of one diagnosis")
    for name, epochs in WORKLOADS.items():
        model = workload(name)
        model = model.under(model.project.edit({"stopping.epochs": epochs}))
        model.train()
        window.document.replace("Benchmark", lambda model=model: model)
        rates = []
        for view in views(window):
            wait(0.6)
            rates.append(f"{view} {max(dragging(app, window) for _ in range(2)):.0f}")
        started = time.thread_time()
        diagnose(model)
        cost = 1000 * (time.thread_time() - started)
        print(f"{name:22}", "   ".join(rates), f"  diagnosis {cost:.1f} ms")


if __name__ == "__main__":
    main()
