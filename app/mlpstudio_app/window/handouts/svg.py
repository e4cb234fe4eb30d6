"""Makes what Qt records into an SVG that any program draws alike, and that into sharp pixels."""

import math
import re
from itertools import groupby
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from PySide6.QtCore import QByteArray, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF, QTransform
from PySide6.QtSvg import QSvgRenderer

SVG = "{http://www.w3.org/2000/svg}"
POINT = re.compile(r"([-+\d.e]+),([-+\d.e]+)")
PRINT_DPI, LONGEST_SIDE = 384, 6000  # four times a screen's density, and a limit in pixels
FALLBACK_FONTS = "'DejaVu Sans', Verdana, sans-serif"

ElementTree.register_namespace("", SVG.strip("{}"))
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")


def portable(recorded: bytes) -> bytes:
    """Qt writes a group for every change of pen, most of them empty, and gives plots' lines a
    width that does not scale: hairlines on a poster, and solid blocks in a word processor."""
    root = ElementTree.fromstring(
        re.sub(rb"[\x00-\x08\x0b-\x1f]|\xef\xbf[\xbe\xbf]", b" ", recorded)
    )
    drawing = root.findall(f"{SVG}g")[-1]
    styled = [
        (outer.get("clip-path"), group)
        for outer in drawing
        for group in (outer if outer.get("clip-path") else [outer])
        if len(group)
    ]
    del drawing[:]
    for clip, run in groupby(styled, lambda pair: pair[0]):
        layer = ElementTree.SubElement(drawing, f"{SVG}g", {"clip-path": clip} if clip else {})
        layer.extend(_tidied(group, shape) for _, group in run for shape in group)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _tidied(group: Element, shape: Element) -> Element:
    """The shape, carrying its group's style itself."""
    style = {name: value for name, value in group.items() if not name.startswith("font")}
    shape.attrib, shape.tail = style | shape.attrib, "\n"
    if family := shape.get("font-family"):
        shape.set("font-family", f"{family}, {FALLBACK_FONTS}")
    if shape.attrib.pop("vector-effect", "") == "non-scaling-stroke":
        matrix = QTransform(*map(float, shape.get("transform", "")[7:-1].split(",")))

        def moved(point: re.Match[str]) -> str:
            place = matrix.map(QPointF(float(point[1]), float(point[2])))
            return f"{place.x():.2f},{place.y():.2f}"

        if outline := next((name for name in ("d", "points") if name in shape.attrib), None):
            shape.set(outline, POINT.sub(moved, shape.attrib[outline]))
            del shape.attrib["transform"]
        else:
            scale = math.sqrt(abs(matrix.determinant())) or 1
            shape.set("stroke-width", f"{float(shape.get('stroke-width', 1)) / scale:g}")
    return shape


def rasterized(svg: bytes) -> QImage:
    """At print density. Qt's renderer ignores clipping, so each layer is clipped here."""
    root = ElementTree.fromstring(svg)
    _, _, width, height = map(float, root.attrib["viewBox"].split())
    scale = min(PRINT_DPI / 96, LONGEST_SIDE / max(width, height))
    image = QImage(round(width * scale), round(height * scale), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    clips = {
        f"url(#{clip.get('id')})": QPolygonF(
            [QPointF(float(x), float(y)) for x, y in POINT.findall(clip[0].get("d", ""))]
        ).boundingRect()
        for clip in root.iter(f"{SVG}clipPath")
    }
    drawing, page = root.findall(f"{SVG}g")[-1], QRectF(0, 0, width, height)
    for definitions in root.findall(f"{SVG}defs"):
        definitions[:] = [each for each in definitions if each.tag != f"{SVG}clipPath"]
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        for layer in list(drawing):
            painter.setClipRect(clips.get(layer.attrib.pop("clip-path", ""), page))
            drawing[:] = [layer]
            QSvgRenderer(QByteArray(ElementTree.tostring(root))).render(painter, page)
    image.setDotsPerMeterX(round(scale * 96 / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image
