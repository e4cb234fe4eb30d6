import base64
import html
import re
import shlex
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QBuffer, QPoint, QPointF, QSize
from PySide6.QtGui import QColor, QPainter, QPainterPath
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QPushButton

from driving import leans_to
from mlpstudio import Dataset, Model, load, starting_project
from mlpstudio.cli.main import run
from mlpstudio_app.handouts.animation import Animation
from mlpstudio_app.handouts.pictures import ready_for_paper, record
from mlpstudio_app.handouts.svg import SVG, Recording, portable, rasterized
from mlpstudio_app.theme import DARK, LIGHT, theme
from mlpstudio_app.widgets.boxes import Card

NASTY = "<=50K", "<script>alert(1)</script>"


def trained(data="moons", epochs=8):
    model = Model(data)
    model.train(epochs)
    return model


def corner_model():
    """The second class lies only at the top right."""
    x = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    y = np.array(NASTY)[(x.min(axis=1) > 0.2).astype(int)]
    dataset = Dataset.from_arrays(x, y, classify=True, name="<b>x</b>", inputs=["a&b", "c\x01"])
    return trained(dataset, 60)


def point_at(driver, card):
    driver.hover(card, card.title.geometry().center())


def export(driver, text, path):
    with driver.answering(path):
        driver.menu(text)
    return path


def words_in(svg):
    return [each.text.strip() for each in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def test_a_png_is_sharp_white_and_upright_even_from_the_dark_theme(open_window, tmp_path):
    driver = open_window(corner_model())
    theme.choose("dark")
    card = driver.tab.answers
    point_at(driver, card)
    try:
        picture = Image.open(export(driver, "Save this plot…", tmp_path / "plot.png")).convert(
            "RGB"
        )
        assert theme.colours is DARK
        assert card.plot.backgroundBrush().color() == QColor(DARK.card)
    finally:
        theme.choose("light")
    assert picture.width > 3.8 * card.width()
    assert (
        picture.getpixel((2, 2)) == picture.getpixel((50, picture.height // 2 + 150)) == (255,) * 3
    )

    def leaning(across, down):
        x, y = int(across * picture.width), int(down * picture.height)
        patch = np.array(picture.crop((x - 40, y - 40, x + 40, y + 40)))
        return leans_to(QColor(*patch.mean(axis=(0, 1)).astype(int)), *LIGHT.classes[:2])

    assert [leaning(0.75, 0.2), leaning(0.35, 0.2), leaning(0.75, 0.65)] == [1, 0, 0]


def test_an_svg_has_title_key_and_vector_markers_but_no_buttons(open_window, tmp_path):
    driver = open_window(corner_model())
    point_at(driver, driver.tab.answers)
    svg = export(driver, "Save this plot…", tmp_path / "plot.svg").read_bytes()
    assert {"Decision boundary", "a&b", *NASTY} <= set(words_in(svg))
    assert "Paint" not in words_in(svg)
    assert svg.count(b"<image") == 1  # the shading
    assert svg.count(b"<path") > 200
    assert b"non-scaling-stroke" not in svg


def test_each_neuron_gets_its_own_tile(open_window):
    driver = open_window(trained())
    svg = portable(record(driver.tab.network))
    tiles = re.findall(rb'base64,([^"]+)', svg)
    assert len(set(tiles)) == sum(driver.model.network.shape)


def test_copying_keeps_lines_thick(open_window):
    driver = open_window(trained())
    point_at(driver, driver.tab.loss)
    driver.press("Ctrl+Shift+C")
    image = QApplication.clipboard().image()
    column = [
        image.pixelColor(image.width() // 7, y).name() for y in range(image.height() * 3 // 4)
    ]
    assert column.count(LIGHT.accent) >= 6  # two pixels on the screen
    QApplication.clipboard().clear()


def test_a_picture_drawn_in_portions_is_the_one_drawn_at_once(open_window, monkeypatch):
    drawing = portable(record(open_window(trained()).tab.answers))
    pictures = []
    for characters in 200, 10**9:
        monkeypatch.setattr("mlpstudio_app.handouts.svg.AT_ONCE", characters)
        image = rasterized(drawing, 2)
        pictures.append(np.array(image.constBits(), int))
    # Where two portions of a line meet, their soft edges overlap.
    assert np.mean(np.abs(pictures[0] - pictures[1]) > 8) < 1e-4
    assert np.mean(pictures[0] < 200) > 0.02


def test_a_curve_with_no_points_is_left_out_and_a_very_long_one_is_drawn_whole(qapp):
    buffer, drawing = QBuffer(), QSvgGenerator()
    drawing.setOutputDevice(buffer)
    curve = QPainterPath(QPointF(0, 0))
    for step in range(40_000):
        curve.lineTo(step % 2, 0)
    curve.lineTo(20, 20)
    with QPainter(drawing) as painter:
        painter.drawPath(QPainterPath())
        painter.drawPath(curve)
    svg = portable(Recording("", QSize(20, 20), [(QPoint(), bytes(buffer.data().data()))]))
    assert b' d=""' not in svg and rasterized(svg).pixelColor(61, 60).lightness() < 100


def test_every_plot_and_table_gives_a_picture(open_window):
    driver = open_window(trained("iris"))
    for title in "Data", "Evaluate", "Backprop", "Landscape", "Layers":
        tab = driver.turn_to(title)
        driver.qtbot.wait(200)
        for card in filter(Card.isVisible, tab.findChildren(Card)):
            svg = portable(record(card))
            assert len(words_in(svg)) >= 2, (title, card.title.text())
    assert rasterized(svg).dotsPerMeterX() > 300 / 0.0254


def test_a_name_with_another_ending_gets_the_right_one_added(open_window, tmp_path):
    driver = open_window()
    assert not export(driver, "Save this plot…", tmp_path / "plot.jpg").exists()
    assert (tmp_path / "plot.jpg.png").read_bytes().startswith(b"\x89PNG")


def animating(driver):
    return [each for each in driver.window.findChildren(Animation) if each.isVisible()]


@pytest.mark.parametrize("data", ["xor", "sine", "digits"])
def test_an_animation_shows_each_epoch_and_leaves_the_run_alone(open_window, tmp_path, data):
    driver = open_window(trained(data, 3))
    weights = driver.model.network.parameters.copy()
    path = export(driver, "Animation of the run…", tmp_path / "run.gif")
    driver.qtbot.waitUntil(lambda: not animating(driver), timeout=30_000)
    with Image.open(path) as gif:
        assert (gif.n_frames, gif.info["loop"]) == (len(driver.model.trainer.timeline.epochs), 0)
    assert np.array_equal(weights, driver.model.network.parameters)
    assert driver.player.cursor is None


def test_cancelling_an_animation_keeps_the_old_file(open_window, tmp_path):
    driver, path = open_window(trained()), tmp_path / "run.gif"
    export(driver, "Animation of the run…", path)
    path.write_text("old")
    [dialog] = animating(driver)
    driver.qtbot.waitUntil(lambda: dialog.value() > 10)
    driver.click(dialog.findChild(QPushButton))
    driver.qtbot.wait(100)
    assert not animating(driver)
    assert path.read_text() == "old"


def test_an_animation_stays_white_when_the_theme_changes(open_window, tmp_path):
    driver = open_window(trained())
    path = export(driver, "Animation of the run…", tmp_path / "run.gif")
    [dialog] = animating(driver)
    driver.qtbot.waitUntil(lambda: dialog.value() > 0)
    theme.choose("dark")
    driver.qtbot.waitUntil(lambda: not animating(driver), timeout=30_000)
    theme.choose("light")
    with Image.open(path) as gif:
        gif.seek(gif.n_frames - 1)
        assert (np.array(gif.convert("L")) < 60).mean() < 0.03


def test_nothing_to_animate_is_said(open_window):
    driver = open_window()
    driver.menu("Animation of the run…")
    assert "Press Space" in driver.message()


def test_the_report_s_command_gives_the_weights_at_the_cursor(open_window, tmp_path, monkeypatch):
    driver = open_window(Model(starting_project("moons").edit({"stopping.epochs": 12})))
    driver.type("training.learning_rate", 0.02)
    driver.train()
    driver.player.seek(7)
    page = export(driver, "Report…", tmp_path / "report.html").read_text(encoding="utf-8")
    command = html.unescape(re.sub("<.*?>", "", re.search("<pre>(.*)</pre>", page)[1]))
    monkeypatch.chdir(tmp_path)
    assert run(shlex.split(command)[1:], open_window=None) == 0
    assert np.array_equal(load("again.mlp").network.parameters, driver.tab.frame.network.parameters)
    figures = [words_in(base64.b64decode(each)) for each in re.findall('base64,([^"]+)', page)]
    assert [words[0] for words in figures] == ["Network", "Loss", "Accuracy", "Decision boundary"]


def diverged():
    changes = {"training.optimizer": "sgd", "training.learning_rate": 10, "training.batch_size": 1}
    return trained(starting_project("sine").edit(changes))


@pytest.mark.parametrize(
    ("make", "said"), [(lambda: Model("xor"), "not trained yet"), (diverged, "diverge")]
)
def test_a_report_on_an_awkward_run(open_window, tmp_path, make, said):
    path = export(open_window(make()), "Report…", tmp_path / "report.html")
    assert said in path.read_text(encoding="utf-8")


def test_a_heat_maps_cells_keep_their_edges(open_window):
    driver = open_window(trained("circles"))
    tab = driver.turn_to("Layers")
    tab.set_up({"page": "weights"})
    driver.qtbot.wait(50)
    image = rasterized(portable(record(next(filter(Card.isVisible, tab.findChildren(Card))))))
    across = [image.pixel(x, image.height() // 4) for x in range(image.width() // 3, image.width())]
    same_as_the_next = np.mean(np.diff(across) == 0)
    assert same_as_the_next > 0.9


def test_a_picture_from_the_dark_theme_keeps_every_epoch_measured(open_window):
    driver = open_window(trained(epochs=150))
    theme.choose("dark")
    tab = driver.turn_to("Layers")
    tab.set_up({"page": "time"})
    driver.qtbot.waitUntil(lambda: bool(tab.page.measured and tab.page.measured.complete))
    with ready_for_paper(
        next(filter(Card.isVisible, tab.findChildren(Card))), tab, driver.document
    ):
        assert tab.page.measured.complete
