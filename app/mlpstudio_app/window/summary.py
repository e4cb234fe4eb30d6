"""The run in brief, with the first and the present weights side by side."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from mlpstudio.analysis.parts import part_of
from mlpstudio.plurals import counted
from mlpstudio.scores import metric_title, score_text
from mlpstudio_app.plots.diagram.naming import Names
from mlpstudio_app.state.document import Document
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import Card, column
from mlpstudio_app.widgets.sheet import Cell, Sheet
from mlpstudio_app.widgets.text import label, number


class SummaryDialog(QDialog):
    """Up to the cursor, as it stood when this was opened."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle("Summary of the run")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        with document.model_at_cursor() as model:
            self._summary = summary = model.trainer.summary()
            history, self._names = model.history, Names(model)
            first, last = history.table[[0, -1]].tolist()
            first[:2], last[:2] = map(model.trainer.train_result, (0, history.epochs))
            stop = history.stop.message if history.stop and history.stop.reason != "paused" else ""
        self.headline = label(wrap=True)
        self.headline.setText(
            f"After {counted(summary.epochs, 'epoch')} the training loss is "
            f"{number(100 * summary.loss_ratio, 3)}% of what it was at first. {stop}".strip()
            if summary.epochs or stop
            else "The network has not trained for a whole epoch yet."
        )
        metric, rows = history.metric, []
        for part, at in zip(("training", "validation"), range(0, len(first), 2)):
            rows.append([f"{part} loss", number(first[at], 6), number(last[at], 6)])
            scores = (score_text(figures[at + 1], metric) for figures in (first, last))
            rows.append([f"{part} {metric_title(metric, False)}", *scores])
        headers = ["at first", f"epoch {summary.epochs:,}"]
        self.figures, self.weights = Sheet("Figures"), Sheet("Weights and biases")
        self.figures.show_rows(["figure", *headers], rows)
        self.figures.setFixedHeight(round((23 * len(rows) + 30) * theme.zoom))
        count = summary.last.parameters.size
        self.weights.show_cells(["parameter", *headers, "change"], count, self._cell)
        for sheet in self.figures, self.weights:
            for at, width in enumerate((240, 110, 110)):
                sheet.setColumnWidth(at, round(width * theme.zoom))
        run, weights = Card("The run"), Card(counted(count, "parameter"))
        run.body.addWidget(self.headline)
        run.body.addWidget(self.figures)
        weights.body.addWidget(self.weights, 1)
        self.setLayout(column(run, (weights, 1), margin=8, spacing=8))
        self.resize(round(640 * theme.zoom), 580)

    def _cell(self, index: int, place: int) -> Cell | str:
        first, last = self._summary.first, self._summary.last
        if place == 0:
            return self._names.of(part_of(last, index))
        then, now = float(first.parameters[index]), float(last.parameters[index])
        if place == 3:
            return Cell(f"{now - then:+.4g}", theme.colours.muted)
        return f"{then if place == 1 else now:.6g}"
