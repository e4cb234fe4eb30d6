"""Remakes docs/pictures/ from the real window: `python scripts/pictures.py [FOLDER]`.

It needs no display, and leaves your own settings alone.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEventLoop, QSettings, QStandardPaths, QTimer
from PySide6.QtWidgets import QWidget

from mlpstudio import Model, starting_project
from mlpstudio.files.gif import write_gif
from mlpstudio.lessons.lesson_file import find_lesson
from mlpstudio.tables.reader import read_text
from mlpstudio.tables.table import ReadOptions
from mlpstudio_app.handouts.sheet import pixels_of
from mlpstudio_app.importing.draft import Draft
from mlpstudio_app.importing.preview import Preview
from mlpstudio_app.launch import start
from mlpstudio_app.state.jobs import Background
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.window.main_window import MainWindow

SIZE = 1280, 720
GIF_FRAMES, GIF_SECONDS_EACH, GIF_BYTES = 26, 0.17, 1_500_000


def trained(data: str, epochs: int | None = None, **changes: object) -> Model:
    model = Model(starting_project(data).edit(changes))
    model.train(epochs)
    return model


def smallest_xor(epochs: int) -> Model:
    model = find_lesson("xor").stage(3).start()
    model.train(epochs)
    return model


SCENES: dict[str, Callable[[], Model]] = {
    "Train": lambda: trained("spiral"),
    "Data": lambda: trained("iris"),
    "Evaluate": lambda: trained("digits"),
    "Backprop": lambda: smallest_xor(20),
    "Landscape": lambda: trained("moons"),
    "Layers": lambda: trained("circles"),
    "Compare": lambda: trained("moons"),
    "Predict": lambda: trained("iris"),
}


def wait(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_while(busy: Callable[[], object]) -> None:
    wait(400)
    while busy():
        wait(100)
    wait(400)


def show(window: MainWindow, model: Model) -> None:
    window.document.replace("Picture", lambda: model, new_work=True)


def photograph(window: MainWindow, title: str, folder: Path) -> None:
    show(window, SCENES[title]())
    tab = window.tabs.turn_to(title)
    if title == "Backprop":
        next(each for each in tab.findChildren(Button) if each.text() == "Backward").click()
        wait(2000)  # the numbers flow in
    if title == "Compare":
        tab.set_up({"vary": {"hidden": "1, 2, 4, 8"}, "seeds": 10, "start": True})
        wait_while(lambda: tab.page.session.runner)
    wait_while(lambda: any(job.busy for job in window.document.findChildren(Background)))
    window.setFocus()
    save(window, folder / f"{title.lower()}.png")


def save(widget: QWidget, path: Path) -> None:
    Image.fromarray(pixels_of(widget)).save(path, optimize=True)


def photograph_preview(window: MainWindow, folder: Path) -> None:
    """Of a made-up table with a running number, a category and a few gaps."""
    random, lines = np.random.default_rng(0), ["id,district,area (m²),rooms,built,price"]
    for number in range(1, 241):
        district, rooms = random.integers(3), random.integers(1, 6)
        area = 22 * rooms + random.uniform(5, 30)
        built = "" if number % 17 == 4 else random.integers(1920, 2020)
        price = round(area * (2400 + 700 * district) * random.normal(1, 0.08), -3)
        name = ("Hills", "Harbour", "Centre")[district]
        lines.append(f"{number},{name},{area:.1f},{rooms},{built},{price:.0f}")
    read = partial(read_text, "\n".join(lines), "flats.csv")
    dialog = Preview(window, read, Draft(read(ReadOptions())))
    dialog.show()
    wait(500)
    save(dialog, folder / "preview.png")
    dialog.reject()


def film(window: MainWindow, path: Path) -> None:
    """The run is trained from frame to frame, so the window looks as it does while it plays."""
    model, player = Model("spiral"), window.document.player
    show(window, model)
    window.tabs.turn_to("Train")
    wait(400)
    pictures, limit = [pixels_of(window)], model.epoch_limit
    for frame in range(1, GIF_FRAMES):
        share = frame / (GIF_FRAMES - 1)
        goal = limit * (0.5 * share + 0.5 * share**8)  # little changes in the second half
        model.train(until=lambda goal=goal: model.trainer.epoch >= round(goal))
        player.playing = share < 1
        player.state_changed.emit()
        player.redraw()
        wait(40 if player.playing else 600)
        pictures.append(pixels_of(window))
    write_gif(path, pictures, GIF_SECONDS_EACH)
    if path.stat().st_size > GIF_BYTES:
        sys.exit(f"{path.name} has {path.stat().st_size:,} bytes: lower GIF_FRAMES.")


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "pictures"
    folder.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    QStandardPaths.setTestModeEnabled(True)
    with tempfile.TemporaryDirectory() as settings:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
        _, window = start()
        sys.excepthook = sys.__excepthook__
        theme.choose("light")
        window.resize(*SIZE)
        try:
            for title in window.tabs.titles:
                photograph(window, title, folder)
            photograph_preview(window, folder)
            film(window, folder / "spiral.gif")
        finally:
            window.document.close()


if __name__ == "__main__":
    main()
