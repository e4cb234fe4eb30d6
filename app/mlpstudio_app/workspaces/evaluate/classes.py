"""The page for a classifier."""

import numpy as np

from mlpstudio.analysis.metrics import ClassScores, Roc
from mlpstudio.data.dataset import Dataset
from mlpstudio.plurals import counted
from mlpstudio.scores import score_text
from mlpstudio_app.plots.confusion import ConfusionMatrix
from mlpstudio_app.plots.items import Curve
from mlpstudio_app.plots.legend import Entry, Legend
from mlpstudio_app.plots.plot import Plot
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.controls import Button, Choice, Option
from mlpstudio_app.widgets.sheet import Cell, Sheet
from mlpstudio_app.widgets.text import class_titles, describe
from mlpstudio_app.workspaces.evaluate.page import Measure, Page, Rivals, card, styled

MEASURES = {
    "Accuracy": Measure(lambda scores: scores.accuracy, score_text),
    "Precision": Measure(lambda scores: scores.class_mean(scores.precision), score_text),
    "Recall": Measure(lambda scores: scores.class_mean(scores.recall), score_text),
    "F1": Measure(lambda scores: scores.class_mean(scores.f1), score_text),
}


class RocPlot(Plot):
    def __init__(self) -> None:
        super().__init__("ROC curve")
        self.curves: list[Curve] = [self.add(Curve()) for _ in Rivals._fields][::-1]
        self.across.describe("false alarms", percent=True)
        self.up.describe("found", percent=True)
        self.show_range((-0.02, 1.02), (-0.02, 1.03))
        self._rocs: list[Roc] = []

    def show_curves(self, rocs: list[Roc]) -> list[Entry]:
        colours, self._rocs = theme.colours, rocs
        pens = pen(colours.accent, 2.4), pen(colours.training, 2), pen(colours.faint, 1.3, True)
        for curve, roc, stroke in zip(self.curves, rocs, pens):
            curve.show_line(roc.false_positive_rate, roc.true_positive_rate, stroke)
        return list(map(Entry, Rivals._fields, pens))

    def facts_at(self, x: float, y: float) -> list[str]:
        share = min(max(x, 0), 1)
        found = (
            np.interp(share, roc.false_positive_rate, roc.true_positive_rate) for roc in self._rocs
        )
        lines = (f"{name} finds {styled(v, score_text)}" for name, v in zip(Rivals._fields, found))
        return [f"With {share:.0%} false alarms", *lines]


class ClassesPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.matrix, self.per_class = ConfusionMatrix(), Sheet("Scores by class")
        self.roc, self._roc_key, self.positive = RocPlot(), Legend(), Choice()
        describe(self.positive, "Class", "The class to tell from all the others.")
        self.positive.setMinimumWidth(130)
        self.all_mistakes = Button(
            "All mistakes", "List every row that was answered wrongly.", "link"
        )
        self.rows_card.header.addWidget(self.all_mistakes)
        roc_card = card("ROC curve", self.roc, self._roc_key)
        roc_card.header.addWidget(self.positive)
        about = "Precision, recall and F1 are means over the classes; the ROC area is one class's."
        describe(self.scores, "Scores", about)
        self.lay_out(
            self.scores_card,
            card("Confusion matrix", self.matrix),
            roc_card,
            card("By class", self.per_class),
            self.rows_card,
            self.importance,
        )
        self.matrix.picked.connect(lambda actual, predicted: self._select((actual, predicted)))
        self.all_mistakes.clicked.connect(lambda: self._select(None))
        self.positive.activated.connect(lambda: self.changed.emit())

    def prepare(self, dataset: Dataset) -> None:
        super().prepare(dataset)
        self._names, self.matrix.selected = dataset.class_names, None
        self.positive.offer(Option(*each) for each in enumerate(class_titles(dataset.schema)))
        self.positive.show_value(1 if len(self._names) == 2 else 0)

    def _select(self, cell: tuple[int, int] | None) -> None:
        self.matrix.selected = cell
        self.changed.emit()

    def show_scores(self, rivals: Rivals, chosen: int) -> None:
        scores: ClassScores = rivals[chosen]
        rocs = {each: each.roc(self.positive.value) for each in rivals}
        area = Measure(lambda each: rocs[each].area, "{:.3f}".format)
        self.show_measures(rivals, MEASURES | {"ROC area": area})
        self.matrix.show_counts(scores.confusion, self._names)
        self._roc_key.show_entries(self.roc.show_curves(list(rocs.values())))
        figures = zip(self._names, scores.support, scores.precision, scores.recall, scores.f1)
        self.per_class.show_rows(
            ("class", "rows", "precision", "recall", "F1"),
            [
                [Cell(name), f"{count:,}", *(styled(value, "{:.0%}".format) for value in shares)]
                for name, count, *shares in figures
            ],
        )
        self._list_rows(scores)

    def _list_rows(self, scores: ClassScores) -> None:
        names, cell = self._names, self.matrix.selected
        if cell is None:
            listed = np.flatnonzero(scores.predicted != scores.actual)
            title = counted(len(listed), "mistake") + " (or click a cell)"
        else:
            listed = np.flatnonzero((scores.actual == cell[0]) & (scores.predicted == cell[1]))
            title = f"{len(listed):,} × {names[cell[0]]} as {names[cell[1]]}"
        self.rows_card.title.setText(title)
        self.all_mistakes.setVisible(cell is not None)

        def answer(at: int) -> str:
            row = listed[at]
            return f"{names[scores.predicted[row]]} ({scores.probabilities[row].max():.0%})"

        self.rows.show_data(self.dataset, scores.rows[listed], {"predicted": answer})
