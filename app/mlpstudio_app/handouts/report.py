"""Draws the report's figures, and has the core write the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop, QSize

from mlpstudio.cli.reproduce import reproduction
from mlpstudio.files.report import Figure, Subject, write_report
from mlpstudio_app.handouts.pictures import record
from mlpstudio_app.handouts.sheet import RunSheet
from mlpstudio_app.handouts.svg import Recording, portable
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.state.jobs import Report, run_job
from mlpstudio_app.theme import theme

FIGURE_SIZES = {"network": (860, 420), "answers": (640, 540), "loss": (430, 300)}


def save_report(document: Document, path: Path) -> None:
    with document.player.parked():
        contents, cursor, name = document.snapshot(), document.player.cursor, document.name
        title = f"Writing {path.name}…"
        subject = run_job(title, lambda _: Subject.of(name, contents.model(), cursor))
        figures = _figures(document, subject)

        def write(report: Report) -> None:
            tidy = [Figure(kind, each.title, portable(each)) for kind, each in figures]
            write_report(path, subject, tidy, reproduction(subject.shown, report))

        run_job(title, write, cancellable=True)


def _figures(document: Document, subject: Subject) -> list[tuple[str, Recording]]:
    """The curves are those of the whole run."""
    whole = Frame.of(subject.run, playing=True)
    frame = replace(
        whole,
        network=subject.shown.network,
        epoch=subject.shown.history.epochs,
        playing=False,
        rewound=subject.shown.history.epochs < subject.run.history.epochs,
        epoch_limit=subject.run.history.epochs,
    )
    figures = []
    with _a_step():
        sheet = RunSheet(document)
        sheet.prepare(frame)
    with sheet.until_done():
        cards = {"network": sheet.network, "answers": sheet.answers, "loss": sheet.loss}
        with _a_step():
            for kind, card in cards.items():
                card.resize(QSize(*FIGURE_SIZES[kind]).expandedTo(card.minimumSizeHint()))
            sheet.show()
            sheet.draw(frame, fine=True)
        with _a_step():
            sheet.rehearse()
        for kind, card in cards.items():
            with _a_step():
                figures.append((kind, record(card)))
        with _a_step():
            sheet.curves.shows_score = True
            sheet.draw_curves(frame)
            sheet.rehearse()
            figures.append(("loss", record(sheet.loss)))
    return figures


@contextmanager
def _a_step() -> Iterator[None]:
    """The window gets a turn first, in its own colours."""
    QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    with theme.on_paper():
        yield
