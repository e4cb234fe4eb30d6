"""The page for a regression."""

import numpy as np

from mlpstudio.analysis.columns import histogram_of
from mlpstudio.analysis.measures import Rivals
from mlpstudio.analysis.metrics import NumberScores
from mlpstudio.data.dataset import Input
from mlpstudio.model import Model
from mlpstudio_app.plots.histogram import HistogramPlot
from mlpstudio_app.plots.plot import padded
from mlpstudio_app.plots.residuals import ResidualPlot
from mlpstudio_app.plots.scatter import ScatterPlot
from mlpstudio_app.widgets.controls import Choice, Option
from mlpstudio_app.widgets.text import describe, number
from mlpstudio_app.workspaces.evaluate.page import Page, card

LISTED_ROWS = 100


class NumbersPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.target = Choice()
        describe(self.target, "Target", "Which of the targets to judge.")
        self.target.setMinimumWidth(130)
        self.scores_card.header.addWidget(self.target)
        self.agreement = ScatterPlot("Predicted against actual")
        self.residuals, self.spread = ResidualPlot(), HistogramPlot()
        self.rows_card.title.setText("Largest errors")
        self.lay_out(
            self.scores_card,
            card("Predicted against actual", self.agreement),
            card("Residuals", self.residuals),
            card("Spread of the residuals", self.spread),
            self.rows_card,
            self.importance,
        )
        self.target.activated.connect(lambda: self.changed.emit())

    def prepare(self, model: Model) -> None:
        super().prepare(model)
        dataset = model.dataset
        self.target.offer(Option(*each) for each in enumerate(dataset.schema.targets))
        self.target.setVisible(len(dataset.schema.targets) > 1)

    def show_scores(self, rivals: Rivals, chosen: int) -> None:
        scores = rivals[chosen]
        assert isinstance(scores, NumberScores)
        target, name = self.target.value, self.target.currentText()
        self.scores_card.show_rivals(rivals, target)
        actual, predicted = scores.actual[:, target], scores.predicted[:, target]
        residuals = scores.residuals[:, target]
        span = padded(np.concatenate([actual, predicted]))
        self.agreement.across.describe(f"actual {name}")
        self.agreement.up.describe(f"predicted {name}")
        self.agreement.show_points(actual, predicted, ranges=(span, span))
        self.agreement.show_guide(span, span)
        self.residuals.show_residuals(predicted, residuals, name)
        self.agreement.facts = self.residuals.facts = lambda at: [
            f"Row {scores.rows[at] + 1:,}",
            f"actual: {number(actual[at])}",
            f"predicted: {number(predicted[at])}",
        ]
        self.spread.show_histogram(histogram_of(residuals), Input(name="actual − predicted"), [])
        worst = np.argpartition(-np.abs(residuals), min(LISTED_ROWS, len(actual) - 1))[:LISTED_ROWS]
        worst = worst[np.argsort(-np.abs(residuals[worst]))]
        further = {"predicted": lambda at: number(float(predicted[worst[at]]))}
        self.rows.show_data(self.dataset, scores.rows[worst], further)
