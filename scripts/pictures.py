"""Remakes docs/pictures/ from the real window: `python scripts/pictures.py [FOLDER]`.

It needs no display, and leaves your own settings alone.
"""

import os
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from PySide6.QtCore import QEventLoop, QSettings, QStandardPaths, QTimer
from PySide6.QtWidgets import QWidget

from mlpstudio import Model
from mlpstudio.files.gif import write_gif
from mlpstudio.files.guard import Guard
from mlpstudio.lessons.lesson_file import find_lesson
from mlpstudio.tables.reader import read_text
from mlpstudio.tables.table import ReadOptions, Table
from mlpstudio_app.handouts.sheet import pixels_of
from mlpstudio_app.importing.draft import Draft
from mlpstudio_app.importing.preview import Preview
from mlpstudio_app.launch import start
from mlpstudio_app.state.jobs import Background
from mlpstudio_app.theme import theme
from mlpstudio_app.window.main_window import MainWindow

SIZE = 1280, 720
GIF_FRAMES, GIF_SECONDS_EACH, GIF_BYTES = 26, 0.17, 1_500_000


def flats(options: ReadOptions) -> Table:
    """A made-up table with a running number, a category and a few gaps."""
    random, lines = np.random.default_rng(0), ["id,district,area (m²),rooms,built,price"]
    for number in range(1, 241):
        district, rooms = random.integers(3), random.integers(1, 6)
        area = 22 * rooms + random.uniform(5, 30)
        built = "" if number % 17 == 4 else random.integers(1920, 2020)
        price = round(area * (2400 + 700 * district) * random.normal(1, 0.08), -3)
        name = ("Hills", "Harbour", "Centre")[district]
        lines.append(f"{number},{name},{area:.1f},{rooms},{built},{price:.0f}")
    return read_text("\n".join(lines), "flats.csv", options)


class Scene(NamedTuple):
    tab: str
    model: Callable[[], Model]
    view: Mapping[str, Any] = {}  # as in a lesson's step
    epochs: int | None = None


DEEP = {"depth": 12, "width": 16, "activation": "sigmoid"}
HIDDEN_SIZES = {"vary": {"hidden": "1, 2, 4, 8"}, "seeds": 10, "start": True}
SCENES = {
    "train": Scene("Train", lambda: Model("spiral")),
    "data": Scene("Data", lambda: Model("iris")),
    "evaluate": Scene("Evaluate", lambda: Model("digits")),
    "backprop": Scene(
        "Backprop", lambda: find_lesson("xor").stage(3).start(), {"stage": "backward", "row": 2}, 20
    ),
    "landscape": Scene("Landscape", lambda: Model("moons")),
    "layers": Scene("Layers", lambda: Model("circles")),
    "deep": Scene(
        "Layers", lambda: Model("circles", **DEEP), {"page": "histograms", "log_gradients": True}, 0
    ),
    "compare": Scene("Compare", lambda: Model("circles"), HIDDEN_SIZES),
    "predict": Scene("Predict", lambda: Model(flats(ReadOptions()), committee=5)),
    "handwriting": Scene("Predict", lambda: Model("mnist"), {"inside": "activations"}),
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


def photograph(window: MainWindow, scene: Scene, path: Path) -> None:
    model = scene.model()
    if scene.epochs != 0:
        model.train(scene.epochs)
    show(window, model)
    tab = window.tabs.turn_to(scene.tab)
    tab.set_up(scene.view)
    if scene.tab == "Backprop":
        wait(2000)  # the numbers flow in
    if scene.tab == "Compare":
        wait_while(lambda: tab.page.session.runner)
    if scene.tab == "Predict" and model.dataset.schema.image_shape:
        tab.drawing.example.click()
    wait_while(lambda: any(job.busy for job in window.document.findChildren(Background)))
    window.setFocus()
    save(window, path, palette=scene.tab != "Landscape")


def save(widget: QWidget, path: Path, palette: bool = True) -> None:
    """A palette takes a third of the room, but turns smooth shading into bands."""
    picture = Image.fromarray(pixels_of(widget)).convert("RGB")
    if palette:
        picture = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2)
    picture.save(path, optimize=True)


def photograph_preview(window: MainWindow, path: Path) -> None:
    dialog = Preview(window, flats, Draft(flats(ReadOptions())), window.document.model.dataset)
    dialog.show()
    wait(500)
    save(dialog, path)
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
    write_gif(path, Guard(model.dataset.schema), pictures, GIF_SECONDS_EACH)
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
            for name, scene in SCENES.items():
                photograph(window, scene, folder / f"{name}.png")
            photograph_preview(window, folder / "preview.png")
            film(window, folder / "spiral.gif")
        finally:
            window.document.close()


if __name__ == "__main__":
    main()
