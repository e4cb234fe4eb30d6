"""The page for a classifier."""

from mlpstudio.analysis.measures import Rivals, detail_table, what_is_averaged
from mlpstudio.analysis.metrics import ClassScores
from mlpstudio.model import Model
from mlpstudio.plurals import counted
from mlpstudio_app.plots.confusion import ConfusionMatrix
from mlpstudio_app.plots.picture_answers import MistakeGallery
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.sheet import Sheet
from mlpstudio_app.widgets.text import tip
from mlpstudio_app.workspace import Selectors
from mlpstudio_app.workspaces.evaluate.curves import CurvesCard
from mlpstudio_app.workspaces.evaluate.page import Page, card
from mlpstudio_app.workspaces.evaluate.threshold import ThresholdSlider


class ClassesPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.matrix, self.per_class = ConfusionMatrix(), Sheet("Scores by class")
        self.curves, self.threshold = CurvesCard(), ThresholdSlider()
        self.all_mistakes = Button(
            "All mistakes", "List every row that was answered wrongly.", "link"
        )
        self.rows_card.header.addWidget(self.all_mistakes)
        self.gallery = MistakeGallery()
        self.rows_card.body.addWidget(self.gallery, 1)
        self.scores_card.caption.show()
        self.lay_out(
            self.scores_card,
            card("Confusion matrix", self.matrix, self.threshold),
            self.curves,
            card("By class", self.per_class),
            self.rows_card,
            self.importance,
        )
        self.matrix.picked.connect(lambda actual, predicted: self._select((actual, predicted)))
        self.all_mistakes.clicked.connect(lambda: self._select(None))
        self.curves.of.activated.connect(lambda: self.changed.emit())
        self.curves.kind.chosen.connect(lambda: self.changed.emit())

    def selectors(self) -> Selectors:
        yield "curve", self.curves.kind

    def prepare(self, model: Model) -> None:
        super().prepare(model)
        self._names, self.matrix.selected = model.dataset.class_names, None
        self.gallery.setVisible(model.dataset.schema.image_shape is not None)
        self.rows.setVisible(self.gallery.isHidden())
        self.curves.prepare(model)
        self.threshold.show_model(model)
        self.scores_card.caption.setText(what_is_averaged(model.dataset.schema, model.positive))

    def _select(self, cell: tuple[int, int] | None) -> None:
        self.matrix.selected = cell
        self.changed.emit()

    def show_scores(self, rivals: Rivals, chosen: int) -> None:
        every = [each for each in rivals if isinstance(each, ClassScores)]
        scores = every[chosen]
        self.scores_card.show_rivals(rivals)
        self.scores_card.setToolTip(tip(*self.model.decision_notes))
        self.threshold.show_model(self.model)
        self.matrix.show_counts(scores.confusion, self._names)
        self.curves.show_curves(every, chosen)
        header, *rows = detail_table(scores, self.dataset.schema)
        self.per_class.show_rows(header, rows)
        self._list_rows(scores)

    def _list_rows(self, scores: ClassScores) -> None:
        names, cell = self._names, self.matrix.selected
        listed = scores.listed(cell)
        if cell is None:
            title = counted(len(listed), "mistake") + " (or click a cell)"
        else:
            title = f"{len(listed):,} × {names[cell[0]]} as {names[cell[1]]}"
        self.rows_card.title.setText(title)
        self.all_mistakes.setVisible(cell is not None)
        if self.dataset.schema.image_shape:
            self.gallery.show_listed(self.dataset, scores, listed)
            return

        def answer(at: int) -> str:
            row = listed[at]
            chosen = scores.predicted[row]
            return f"{names[chosen]} ({scores.probabilities[row, chosen]:.0%})"

        self.rows.show_data(self.dataset, scores.rows[listed], {"predicted": answer})
