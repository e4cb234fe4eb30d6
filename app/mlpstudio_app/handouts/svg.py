"""Makes what Qt records into an SVG that any program draws alike, and that into sharp pixels."""

import math
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from itertools import chain, groupby
from typing import NamedTuple, TypeVar
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from PySide6.QtCore import QBuffer, QByteArray, QPoint, QPointF, QRectF, QSize
from PySide6.QtGui import QImage, QImageWriter, QPainter, QPolygonF, QTransform
from PySide6.QtSvg import QSvgRenderer, QtSvg

from mlpstudio_app.fonts import STAND_INS, TEXT
from mlpstudio_app.theme import theme

SVG = "{http://www.w3.org/2000/svg}"
LINK = "{http://www.w3.org/1999/xlink}href"
POINT = re.compile(r"([-+\d.e]+),([-+\d.e]+)")
NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
PRINT_DPI, LONGEST_SIDE = 384, 6000  # four times a screen's density, and a limit in pixels
# Qt's renderer holds the interpreter, and so the window, until it has drawn all it was given.
AT_ONCE = 3000  # characters of outlines
Item = TypeVar("Item")

ElementTree.register_namespace("", SVG.strip("{}"))
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")


class Recording(NamedTuple):
    """Each piece is an SVG file of its own, since Qt misplaces the clipping of a moved widget."""

    title: str
    size: QSize
    pieces: list[tuple[QPoint, bytes]]


def portable(recording: Recording) -> bytes:
    """Qt writes a group for every change of pen, most of them empty, and gives plots' lines a
    width that does not scale: hairlines on a poster, and solid blocks in a word processor."""
    width, height = str(recording.size.width()), str(recording.size.height())
    root = Element(f"{SVG}svg", width=width, height=height, viewBox=f"0 0 {width} {height}")
    SubElement(root, f"{SVG}title").text = NOT_IN_XML.sub(" ", recording.title)
    definitions, drawing = SubElement(root, f"{SVG}defs"), SubElement(root, f"{SVG}g")
    SubElement(
        SubElement(drawing, f"{SVG}g"), f"{SVG}rect", width=width, height=height, fill="#fff"
    )
    for number, (place, recorded) in enumerate(recording.pieces):
        text = re.sub(r'( id="|="url\(#)', rf"\1piece{number}-", recorded.decode(errors="replace"))
        piece = ElementTree.fromstring(NOT_IN_XML.sub(" ", text))
        definitions.extend(piece.findall(f"{SVG}defs/*"))
        for outline in piece.iterfind(f"{SVG}defs/*/{SVG}path"):
            outline.attrib.pop("vector-effect", "")
        body = piece.findall(f"{SVG}g")[-1]
        shapes = [
            (outer.get("clip-path"), _tidied(group, shape))
            for outer in body
            for group in (outer if outer.get("clip-path") else [outer])
            for shape in group
            if shape.get("d") != ""  # a curve with no points yet
        ]
        style = body.attrib | {"transform": f"translate({place.x()},{place.y()})"}
        for clip, run in groupby(shapes, lambda pair: pair[0]):
            layer = SubElement(drawing, f"{SVG}g", style | ({"clip-path": clip} if clip else {}))
            layer.extend([shape for _, shape in run])
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _tidied(group: Element, shape: Element) -> Element:
    """The shape, carrying its group's style itself."""
    style = {name: value for name, value in group.items() if not name.startswith("font")}
    shape.attrib, shape.tail = style | shape.attrib, "\n"
    if family := shape.get("font-family"):
        shape.set("font-family", f"{family}, {STAND_INS.get(family, STAND_INS[TEXT])}")
    if shape.get("image-rendering") == "optimizeSpeed":
        _keep_cells_square(shape)
    if shape.attrib.pop("vector-effect", "") == "non-scaling-stroke":
        width = float(shape.get("stroke-width", 1)) / theme.density
        shape.set("stroke-width", f"{width:g}")
        matrix = _transform(shape)

        def moved(point: re.Match[str]) -> str:
            place = matrix.map(QPointF(float(point[1]), float(point[2])))
            return f"{place.x():.2f},{place.y():.2f}"

        if outline := next((name for name in ("d", "points") if name in shape.attrib), None):
            shape.set(outline, POINT.sub(moved, shape.attrib[outline]))
            del shape.attrib["transform"]
        else:
            scale = math.sqrt(abs(matrix.determinant())) or 1
            shape.set("stroke-width", f"{width / scale:g}")
    return shape


def _transform(shape: Element) -> QTransform:
    """Qt writes each as matrix(a,b,c,d,e,f)."""
    return QTransform(*map(float, shape.attrib["transform"][7:-1].split(",")))


def _keep_cells_square(image: Element) -> None:
    """Viewers blur a small image, such as a confusion matrix, unless its pixels are repeated."""
    heading, _, encoded = image.attrib[LINK].partition(",")
    cells, buffer = QImage.fromData(b64decode(encoded)), QBuffer()
    matrix = _transform(image)  # a plot's image is measured in the units of its axes
    shown = matrix.mapRect(
        QRectF(0, 0, float(image.attrib["width"]), float(image.attrib["height"]))
    )
    width, height = (
        count * max(int(min(4 * length, 1024)) // max(count, 1), 1)
        for count, length in ((cells.width(), shown.width()), (cells.height(), shown.height()))
    )
    QImageWriter(buffer, b"png").write(cells.scaled(width, height))
    image.set(LINK, f"{heading},{b64encode(buffer.data().data()).decode()}")
    image.set("style", "image-rendering:pixelated")


def _points(text: str) -> list[QPointF]:
    return [QPointF(float(x), float(y)) for x, y in POINT.findall(text)]


def _portions(items: Iterable[Item], length: Callable[[Item], int]) -> list[list[Item]]:
    portions: dict[int, list[Item]] = {}
    characters = 0
    for item in items:
        portions.setdefault(characters // AT_ONCE, []).append(item)
        characters += length(item)
    return list(portions.values())


def _parts(shape: Element) -> list[Element]:
    """The shape or, if it has many strokes, as a grid or contours have, a few of them at a time."""
    if shape.get("fill") != "none" or "d" not in shape.attrib:
        return [shape]
    strokes = _portions(re.split("(?=M)", shape.attrib["d"]), len)
    return [Element(shape.tag, shape.attrib, d="".join(some)) for some in strokes]


def _outline_length(shape: Element) -> int:
    return len(shape.get("d") or shape.get("points", ""))


def rasterized(svg: bytes, sharpness: float = PRINT_DPI / 96) -> QImage:
    """`sharpness` is pixels for each of the drawing's. Qt's renderer ignores clipping, so each
    layer is clipped here."""
    root = ElementTree.fromstring(svg)
    _, _, width, height = map(float, root.attrib["viewBox"].split())
    scale = min(sharpness, LONGEST_SIDE / max(width, height))
    image = QImage(round(width * scale), round(height * scale), QImage.Format.Format_RGB32)
    np.frombuffer(image.bits(), np.uint8).fill(255)  # white; `image.fill` holds the interpreter
    clips = {
        f"url(#{clip.get('id')})": QPolygonF(_points(clip[0].get("d", ""))).boundingRect()
        for clip in root.iter(f"{SVG}clipPath")
    }
    drawing, page = root.findall(f"{SVG}g")[-1], QRectF(0, 0, width, height)
    for definitions in root.findall(f"{SVG}defs"):
        definitions[:] = [each for each in definitions if each.tag != f"{SVG}clipPath"]
    for text in root.iter(f"{SVG}text"):  # nor does it choose from a list of fonts
        text.set("font-family", text.get("font-family", TEXT).split(",")[0])
    renderer = QSvgRenderer()
    renderer.setOptions(QtSvg.Option.AssumeTrustedSource)  # or it cuts off a very long curve
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        for layer in list(drawing):
            clip = clips.get(layer.attrib.pop("clip-path", ""))
            painter.setClipRect(
                page if clip is None else clip.translated(_points(layer.attrib["transform"])[0])
            )
            drawing[:] = [layer]
            for shapes in _portions(chain.from_iterable(map(_parts, layer)), _outline_length):
                layer[:] = shapes
                renderer.load(QByteArray(ElementTree.tostring(root)))
                renderer.render(painter, page)
    image.setDotsPerMeterX(round(scale * 96 / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image
