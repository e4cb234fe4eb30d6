"""A lesson on paper: a worksheet with each step's pictures, or the answer key, as a PDF file."""

import html
import math
from collections.abc import Generator, Iterator
from contextlib import closing

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, Qt, QUrl
from PySide6.QtGui import QImage, QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QProgressDialog, QWidget

from mlpstudio.files.guard import Guard
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.walkthrough import Played, played_through
from mlpstudio_app.handouts.tab_picture import picture_of_tab
from mlpstudio_app.lessons.host import Host
from mlpstudio_app.lessons.prose import bold, rich_text
from mlpstudio_app.state.jobs import Cancelled, run_job
from mlpstudio_app.theme import LIGHT, font
from mlpstudio_app.widgets.file_dialogs import path_to_write, write_chosen

PIXELS, WIDTH, PICTURE_WIDTH, GAP = 13, 660, 540, 18  # at 96 to the inch
PAGE = QPageLayout(
    QPageSize(QPageSize.PageSizeId.A4),
    QPageLayout.Orientation.Portrait,
    QMarginsF(17, 14, 17, 14),
    QPageLayout.Unit.Millimeter,
)
BLANK = "_" * 34
BY_NAME = "Each name gets its own starting weights, so the screen shows other numbers than these."


def save_worksheet(parent: QWidget, host: Host, lesson: Lesson, key: bool) -> None:
    kind = "answer key" if key else "worksheet"
    path = path_to_write(parent, f"Save the {kind}", f"{lesson.title} {kind}", "PDF (*.pdf)")
    if path is None:
        return
    guard = Guard(*(table.columns for table in lesson.tables.values()))
    guard.check(path)
    steps = run_job("Playing the lesson…", lambda report: played_through(lesson, report), True)
    with host.document.player.parked():
        drawn = blocks(host, lesson, steps, key)
        with closing(_with_progress(parent, f"Drawing the {kind}…", drawn, len(steps) + 1)) as each:
            content = _pdf(lesson.title, each)

    def write(_: object) -> None:
        with guard.writing(path) as file:
            file.write(content)

    write_chosen(parent, path, write)


def _with_progress(
    parent: QWidget, title: str, blocks: Iterator[QTextDocument], count: int
) -> Generator[QTextDocument, None, None]:
    """Tabs can be drawn only on the window's thread, so it answers between the steps."""
    dialog = QProgressDialog(title, "Cancel", 0, count, parent, minimumDuration=0)
    dialog.setWindowTitle("MLP Studio")
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    try:
        for done, block in enumerate(blocks):
            dialog.setValue(done)
            if dialog.wasCanceled():
                raise Cancelled
            yield block
    finally:
        dialog.reset()
        dialog.deleteLater()


def blocks(host: Host, lesson: Lesson, steps: list[Played], key: bool) -> Iterator[QTextDocument]:
    """The heading, then each step. A picture that would repeat the last one is left out, and
    so is one that would show a student the solution of an earlier step."""
    yield _block(_heading(lesson, key))
    last, gives_away = None, False
    for number, played in enumerate(steps, 1):
        step, model = played.step, played.after if key else played.before
        picture = None
        gives_away &= not step.setup
        wanted = step.tab != "Compare" and not gives_away  # that tab has only a form
        gives_away |= bool(step.solution) and not key
        if wanted and (model, step.tab, step.view) != last:
            last = model, step.tab, step.view
            picture = picture_of_tab(host.window, model, host.tabs.builder(step.tab), step.view)
        parts = [
            f"<h3 style='margin:0'>{number}. {html.escape(step.title)}</h3>",
            _words(step.text),
        ]
        if picture:
            height = round(picture.height() * PICTURE_WIDTH / picture.width())
            image = f"<img src='picture' width={PICTURE_WIDTH} height={height}>"
            parts.append(f"<p align=center style='margin:6px 0 0 0'>{image}</p>")
        yield _block("".join([*parts, *_question(played, key), *_goal(played, key)]), picture)


def _heading(lesson: Lesson, key: bool) -> str:
    title = f"<h1>{html.escape(lesson.title)}{': answer key' * key}</h1>{_words(lesson.about)}"
    note = BY_NAME * lesson.seed_by_name
    return title + _words(note) + f"<p style='margin-top:22px'>Name: {BLANK}</p>" * (not key)


def _question(played: Played, key: bool) -> Iterator[str]:
    question = played.step.question
    if question is None:
        return
    yield _words(bold(question.text))
    for number, choice in enumerate(question.choices, 1):
        yield _words(bold(f"● {choice}") if key and number == question.answer else f"○ {choice}")
    if key:
        yield _words(f"**Answer:** {played.number}" * bool(played.number))
        yield _words(question.explanation)
    elif question.number:
        yield f"<p style='margin-top:16px'>Answer: {BLANK}</p>"
    elif question.written:
        yield "<p style='margin:6px 0 0 0'>&nbsp;</p><hr>" * 4


def _goal(played: Played, key: bool) -> Iterator[str]:
    if played.goal:
        yield _words(f"**Goal:** {played.goal}.")
        if not key:
            yield f"<p style='margin-top:16px'>What worked: {BLANK * 2}</p>"
        elif played.solution:
            yield _words(f"**One way:** {played.solution}.")
    if key and played.step.hint:
        yield _words(f"**Hint:** {played.step.hint}")


def _words(text: str) -> str:
    return rich_text(text, PIXELS, LIGHT.text, 4, WIDTH, top=5)


def _block(body: str, picture: QImage | None = None) -> QTextDocument:
    block, face = QTextDocument(), font()
    face.setPixelSize(PIXELS)
    block.setDefaultFont(face)
    block.setDocumentMargin(0)
    if picture:
        block.addResource(QTextDocument.ResourceType.ImageResource, QUrl("picture"), picture)
    block.setHtml(f"<body style='color:{LIGHT.text}'>{body}</body>")
    block.setTextWidth(WIDTH)
    return block


def _pdf(title: str, blocks: Iterator[QTextDocument]) -> bytes:
    """A step goes whole on one page, unless it is longer than that."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    pdf = QPdfWriter(buffer)
    pdf.setTitle(title)
    pdf.setResolution(96)
    pdf.setPageLayout(PAGE)
    with QPainter(pdf) as painter:
        painter.setPen(Qt.GlobalColor.black)
        room, top = pdf.height(), 0.0
        for block in blocks:
            if block.size().height() > room:
                block.setPageSize(QRectF(0, 0, WIDTH, room).size())
            height = block.size().height()
            for page in range(math.ceil(height / room)):
                if top and top + min(height, room) > room:
                    pdf.newPage()
                    top = 0
                painter.resetTransform()
                painter.translate(0, top - page * room)
                block.drawContents(painter, QRectF(0, page * room, WIDTH, room))
                top += min(height, room) + GAP
    return bytes(buffer.data().data())
