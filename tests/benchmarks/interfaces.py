"""Each feature's time through the window, the command line and Python, on small and large tables.

For the window it reports the longest time for which it could not have answered a click. Run it on a
display, or under xvfb-run. On a busy machine use --cpu, which counts only the work of the window's
own thread, and so misses a wait for the interpreter.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

import mlpstudio
from mlpstudio.analysis.metrics import evaluate
from mlpstudio.data.pictures.pixels import picture_dataset
from mlpstudio.errors import StudioError
from mlpstudio.lessons.lesson_file import find_lesson
from mlpstudio_app.lessons import worksheet
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import Card

sys.path.insert(0, str(Path(__file__).parents[1]))
from isolation import isolated_window

SIZES = {"small": (300, 6), "large": (100_000, 12), "wide": (2000, 300), "huge": (1_000_000, 12)}
clock = time.perf_counter


def write_table(path, rows, columns):
    x = np.random.default_rng(rows).normal(size=(rows, columns))
    label = (x[:, 0] * x[:, 1] > x[:, 2]).astype(int) + (x[:, 3] > 1)
    header = ",".join([*(f"input {n}" for n in range(columns)), "class"])
    formats = ["%.4f"] * columns + ["%d"]
    np.savetxt(path, np.column_stack([x, label]), formats, ",", header=header, comments="")
    return path


def timed(job):
    started = time.perf_counter()
    job()
    return 1000 * (time.perf_counter() - started)


def python_times(table):
    saved, model = table.with_suffix(".mlp"), None

    def read():
        nonlocal model
        model = mlpstudio.Model(table)

    return {
        "read": timed(read),
        "train 3 epochs": timed(lambda: model.train(3)),
        "evaluate": timed(lambda: evaluate(model, model.split.validation).score),
        "predict": timed(lambda: model.predict(table)),
        "save": timed(lambda: mlpstudio.save(model, saved)),
        "load": timed(lambda: mlpstudio.load(saved)),
        "export": timed(lambda: mlpstudio.export(model, "onnx", table.with_suffix(".onnx"))),
    }


def command_time(*arguments, repeats=1):
    command = [sys.executable, "-m", "mlpstudio_app", *map(str, arguments)]
    run = partial(subprocess.run, command, check=True, capture_output=True)
    return min(timed(run) for _ in range(repeats))


def peer_predict_time(table):
    """Layers of the same sizes, but without ramps. Its process is not started anew."""
    import pandas as pd
    from sklearn.neural_network import MLPClassifier

    some = pd.read_csv(table, nrows=300)
    hidden = mlpstudio.load(table.with_suffix(".mlp")).network.shape[1:-1]
    peer = MLPClassifier(hidden).partial_fit(some.iloc[:, :-1], some["class"], classes=[0, 1, 2])

    def predict():
        frame = pd.read_csv(table)
        chances = peer.predict_proba(frame.iloc[:, :-1])
        frame["prediction"], frame[["p0", "p1", "p2"]] = chances.argmax(axis=1), chances
        frame.to_csv(table.with_suffix(".out"), index=False)

    return timed(predict)


def command_times(table):
    saved = table.with_suffix(".mlp")
    return {
        "inspect": command_time("inspect", table),
        "train 3 epochs": command_time("train", table, "--epochs", 3, "-o", saved),
        "predict": command_time("predict", saved, table),
        "predict, by pandas and scikit-learn": peer_predict_time(table),
        "export": command_time("export", saved, "--to", "python", "-o", table.with_suffix(".py")),
    }


def longest_stall(action, afterwards=600):
    """The longest gap in a 2 ms heartbeat, during an action and for a while after it."""
    beats, loop = [], QEventLoop()
    heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)

    def beat():
        beats.append(clock())
        dialog = QApplication.activeModalWidget()
        if hasattr(dialog, "use") and dialog.isVisible():  # the table's preview
            QTimer.singleShot(0, dialog, dialog.use.click)

    def act():
        beat()
        with suppress(StudioError):  # such as a tab with no plot to copy
            action()
        QTimer.singleShot(afterwards, loop.quit)

    heart.timeout.connect(beat)
    heart.start()
    QTimer.singleShot(0, act)
    loop.exec()
    heart.stop()
    return 1000 * np.diff(beats).max()


def window_stalls(window, table):
    document, saved = window.document, table.with_suffix(".mlp")
    document.may_discard = lambda: True
    document.player.set_speed(float("inf"))
    layers = [{"units": 24, "activation": "tanh"}] * 2
    actions = {
        "open table": partial(window.files.open, table),
        "edit layers": partial(document.edit, "Edit", {"network.hidden": layers}),
        "undo": document.undo_stack.undo,
        "play": document.player.play,
        "edit rate": partial(document.edit, "Edit", {"training.learning_rate": 0.002}),
        "pause": document.player.pause,
        **{title: partial(window.tabs.turn_to, title) for title in window.tabs.titles[::-1]},
        "rewind": partial(document.player.seek, 0),
        "save": partial(document.save, saved),
        "open": partial(document.open, saved),
    }
    return {name: longest_stall(action) for name, action in actions.items()}


def on_each_tab(window, name, action):
    """The worst of the tabs."""
    stalls = {}
    for title in window.tabs.titles:
        longest_stall(partial(window.tabs.turn_to, title), 300)
        stalls[title] = action()
    worst = max(stalls, key=stalls.get)
    return {f"{name} (worst on {worst})": stalls[worst]}


def look_stalls(window, _):
    """With every tab built and seen, since each widget is styled again."""

    def present():
        return max(longest_stall(window.presenter.toggle, 300) for _ in range(2))

    def copy(card):
        window.handouts._card = lambda: card
        return longest_stall(window.handouts.copy, 300)

    def copy_each():
        cards = window.tabs.current.findChildren(Card)
        return max((copy(card) for card in cards if card.isVisible()), default=0)

    window.document.model.train()
    window.document.player.redraw()
    stalls = on_each_tab(window, "F5", present)
    window.tabs.turn_to("Train")
    stalls["dark theme"] = longest_stall(partial(theme.choose, "dark"))
    stalls |= on_each_tab(window, "copy when dark", copy_each)
    stalls["light theme"] = longest_stall(partial(theme.choose, "light"))
    return stalls


def shape_stalls(window, folder):
    x = np.random.default_rng(0).normal(size=(200, 10_000))
    models = {
        "10,000 columns": mlpstudio.Model(x, x[:, 0] > 0),
        "99 layers": mlpstudio.Model("spiral", hidden=(8,) * 99),
        "99 unlike layers": mlpstudio.Model("spiral", hidden=(8, 6, 4) * 33),
    }
    window.document.may_discard, stalls = lambda: True, {}
    longest_stall(partial(window.tabs.turn_to, "Train"))
    for name, model in models.items():
        show = partial(window.document.start_new_work, name, lambda model=model: model)
        stalls[name] = longest_stall(show)
        for title in window.tabs.titles[1:]:
            stalls[f"{name}, {title}"] = longest_stall(partial(window.tabs.turn_to, title))
        stalls[f"{name}, F5"] = max(longest_stall(window.presenter.toggle) for _ in range(2))
        stalls[f"{name}, back to Train"] = longest_stall(partial(window.tabs.turn_to, "Train"))
    return stalls


def picture_stalls(window, _):
    random = np.random.default_rng(0)
    pictures = random.integers(0, 256, (60, 96, 96, 3), np.uint8)
    model = mlpstudio.Model(picture_dataset(pictures, random.integers(0, 3, 60), "Noise"))
    window.document.may_discard = lambda: True
    longest_stall(partial(window.tabs.turn_to, "Train"))
    show = partial(window.document.start_new_work, "Pictures", lambda: model)
    stalls = {"96 × 96 in colour": longest_stall(show)}
    stalls["Predict"] = longest_stall(partial(window.tabs.turn_to, "Predict"))
    tab = window.tabs.current
    tab.pad.show_values(model.dataset.x[0].astype(float))
    for view in "why", "fool":
        stalls[view] = longest_stall(partial(tab.set_up, {"inside": view}), 1500)
    return stalls


def worksheet_stalls(window, folder):
    worksheet.path_to_write = lambda *_: folder / "worksheet.pdf"
    save = partial(worksheet.save_worksheet, window, window.lessons.host)
    return {
        f"worksheet of {name}": longest_stall(partial(save, find_lesson(name), False))
        for name in ("xor", "backprop")
    }


SCENES = {
    "looks": look_stalls,
    "shapes": shape_stalls,
    "pictures": picture_stalls,
    "worksheets": worksheet_stalls,
}


def report(title, columns):
    print(f"\n| {title}, ms | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for name in next(iter(columns.values())):
        print(f"| {name} | {' | '.join(f'{each[name]:,.0f}' for each in columns.values())} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    cases = [*SIZES, *SCENES]
    parser.add_argument("cases", nargs="*", default=cases, help=", ".join(cases))
    parser.add_argument("--cpu", action="store_true", help="stalls in the thread's CPU time")
    parser.add_argument("--window", action="store_true", help="only the window")
    options = parser.parse_args()
    if options.cpu:
        global clock
        clock = time.thread_time
    with tempfile.TemporaryDirectory() as folder:
        tables = {
            "{:,} × {}".format(*SIZES[size]): write_table(Path(folder, f"{size}.csv"), *SIZES[size])
            for size in options.cases
            if size in SIZES
        }
        if tables and not options.window:
            print(f"--help: {command_time('--help', repeats=3):.0f} ms")
            print(f"train iris: {command_time('train', 'iris', repeats=3):.0f} ms")
            report("Python", {name: python_times(path) for name, path in tables.items()})
            report("command", {name: command_times(path) for name, path in tables.items()})
        with isolated_window() as window:
            longest_stall(lambda: None, 3500)  # as a user would, look before clicking
            for scene in filter(SCENES.get, options.cases):
                report(scene, {"longest stall": SCENES[scene](window, Path(folder))})
            if stalls := {name: window_stalls(window, path) for name, path in tables.items()}:
                report("longest stall of the window", stalls)


if __name__ == "__main__":
    main()
