"""The results of a cross-validation: mean curves, each fold's scores, and the pooled answers."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from mlpstudio.analysis.metrics import ClassScores
from mlpstudio.comparison import Comparison
from mlpstudio.scores import metric_title, score_text
from mlpstudio_app.plots.confusion import ConfusionMatrix
from mlpstudio_app.plots.residuals import ResidualPlot
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import Card, column, splitter
from mlpstudio_app.widgets.controls import Choice, Option
from mlpstudio_app.widgets.sheet import Cell
from mlpstudio_app.widgets.text import describe, label, number
from mlpstudio_app.workspaces.compare.curves import CurvesCard, Line
from mlpstudio_app.workspaces.compare.score_plots import run_name
from mlpstudio_app.workspaces.compare.table import ResultsTable, TableColumn

MEAN = -1  # the table's row for all folds together
ENDINGS = {"epoch_limit": "epoch limit", "patience": "early stop"}


class FoldsView(QWidget):
    comparison: Comparison

    def __init__(self) -> None:
        super().__init__()
        self.run = MEAN
        self._plan: object = None
        self.curves = CurvesCard("Mean", self._lines, both=True)
        self.table, folds = ResultsTable("Folds"), Card("Folds")
        self.table.setMinimumHeight(60)
        folds.header.addWidget(label("Click a fold to see its curves", "small"))
        folds.body.addWidget(self.table, 1)
        self.confusion, self.residuals = ConfusionMatrix(), ResidualPlot()
        self._plots, self.pooled, self.target = QStackedWidget(), Card(), Choice()
        describe(self.target, "Target", "Which of the targets to show.")
        for plot in QWidget(), self.confusion, self.residuals:
            self._plots.addWidget(plot)
        self.pooled.header.addWidget(self.target)
        self.pooled.body.addWidget(self._plots, 1)
        left = splitter("compare.folds.left", True, (self.curves, 53), (folds, 47))
        self.setLayout(column(splitter("compare.folds", False, (left, 55), (self.pooled, 45))))
        self.table.picked.connect(self._pick)
        self.target.activated.connect(self._show_pooled)

    def show_comparison(self, comparison: Comparison) -> None:
        self.comparison = comparison
        if comparison.plan is not self._plan:
            self._plan, self.run = comparison.plan, MEAN
        schema = comparison.rows.dataset.schema
        self.target.offer(Option(at, name) for at, name in enumerate(schema.targets))
        self.target.setVisible(len(schema.targets) > 1)
        self.table.show_items(self._columns(), [MEAN, *sorted(comparison.results)], self.run)
        self.curves.scored_by = comparison.curve_metric
        self.curves.refresh()
        self._show_pooled()

    def _pick(self, run: int) -> None:
        self.run = run
        self.curves.refresh()

    def _show_pooled(self) -> None:
        pooled, dataset = self.comparison.pooled(), self.comparison.rows.dataset
        title = "Confusion matrix" if dataset.classifies else "Residuals"
        self.pooled.title.setText(
            title + (f" of {len(pooled.rows):,} held-out rows" if pooled else "")
        )
        if pooled is None:
            self._plots.setCurrentIndex(0)
        elif isinstance(pooled, ClassScores):
            self.confusion.show_counts(pooled.confusion, dataset.class_names)
            self._plots.setCurrentWidget(self.confusion)
        else:
            at = self.target.value
            name = dataset.schema.targets[at]
            self.residuals.show_residuals(pooled.predicted[:, at], pooled.residuals[:, at], name)
            self._plots.setCurrentWidget(self.residuals)

    def _columns(self) -> list[TableColumn]:
        comparison, metric = self.comparison, self.comparison.metric
        results, standing = comparison.results, comparison.standing()

        def figure(name: str, run: int) -> float:
            return standing.estimate(name).mean if run == MEAN else getattr(results[run], name)

        def title(run: int) -> Cell:
            return Cell("mean", bold=True) if run == MEAN else Cell(run_name(comparison, run))

        def ending(outcome: str) -> Cell:
            failed = outcome in ("diverged", "failed")
            return Cell(ENDINGS.get(outcome, outcome), theme.colours.wrong * failed)

        as_score, name = partial(score_text, metric=metric), metric_title(metric, False)
        return [
            TableColumn("Fold", lambda run: run, title),
            TableColumn(f"Held-out {name}", partial(figure, "score"), as_score, True),
            TableColumn("Training", partial(figure, "train_score"), as_score, True),
            TableColumn("Loss", partial(figure, "loss"), partial(number, digits=3)),
            TableColumn("Epochs", partial(figure, "epochs"), number),
            TableColumn(
                "Ended by", lambda run: "" if run == MEAN else results[run].outcome, ending
            ),
        ]

    def _lines(self) -> list[Line]:
        lines, scored = [], self.curves.score.isChecked()
        parts = ("training", theme.colours.training), ("validation", theme.colours.accent)
        if curves := self.comparison.curves():
            bands = (
                (curves.train_score, curves.validation_score)
                if scored
                else (curves.train_loss, curves.validation_loss)
            )
            for (name, colour), band in zip(parts, bands):
                lines.append(Line(name, colour, curves.epochs, band.mean, band, curves.running))
        if self.run != MEAN:
            table, fold = (
                self.comparison.results[self.run].curves,
                run_name(self.comparison, self.run),
            )
            for (name, colour), values in zip(parts, table.T[1 + scored :: 2]):
                lines.append(Line(f"{fold} {name}", colour, table[:, 0], values, dashed=True))
        return lines
