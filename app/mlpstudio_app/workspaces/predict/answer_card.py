"""The answer for one row, and how it would change along one input."""

from collections.abc import Sequence

import numpy as np

from mlpstudio.analysis.surface import Grid, Slice, answer_at, extent
from mlpstudio.arrays import Array
from mlpstudio.data.dataset import CodedRows
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.answers import answer_lines
from mlpstudio_app.plots.bars import Bar, Bars
from mlpstudio_app.plots.items import Curve
from mlpstudio_app.plots.legend import MAX_CLASSES
from mlpstudio_app.plots.plot import Plot, padded
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.boxes import Card, scrolling
from mlpstudio_app.widgets.text import ElidedLabel, class_titles, label, measurement, raw_value

POINTS = 120
CROWDED = 5  # with more classes than this, their bars take the whole card


def predicted_texts(model: Model, values: Array) -> list[list[str]]:
    """For each row, each target's predicted number."""
    spreads = model.preparation.targets.spread if model.preparation.targets else ()
    rows = np.reshape(values, (-1, len(spreads))).tolist()
    return [list(map(measurement, row, spreads)) for row in rows]


class WhatIfPlot(Plot):
    def __init__(self) -> None:
        super().__init__("The answer along one input", grid=True)
        self.here: Curve = self.add(Curve())
        self.curves: list[Curve] = [self.add(Curve()) for _ in range(MAX_CLASSES)]

    def show_along(self, model: Model, network: Network, view: Slice) -> None:
        self._asked, dataset, colours = (model, network, view), model.dataset, theme.colours
        value, (low, high) = view.held[view.across], extent(dataset, view.across)
        across = min(low, value), max(high, value)
        grid = Grid(model, view, POINTS, 1, (across, across))
        answers = grid.answers(network)[0, :, : MAX_CLASSES if dataset.classifies else 1]
        self.across.describe(dataset.schema.inputs[view.across])
        if dataset.classifies:
            self.up.describe("probability", percent=True)
            up = -0.04, 1.04
        else:
            self.up.describe(dataset.schema.targets[0])
            up = padded(np.append(answers, dataset.y[:: len(dataset) // 2000 + 1, 0]))
        for index, curve in enumerate(self.curves):
            curve.setVisible(index < answers.shape[1])
            if index < answers.shape[1]:
                ink = colours.of_class(index) if dataset.classifies else colours.positive
                curve.show_line(grid.across, answers[:, index], pen(ink, 2.4))
        self.here.show_line(np.full(2, value), np.array(up), pen(colours.muted, 1.3, dashed=True))
        self.show_range(across, up)

    def facts_at(self, x: float, y: float) -> list[str]:
        column, model = self.across.column, self._asked[0]
        return [
            f"If {column.name} were {raw_value(column, x)}",
            *answer_lines(model, answer_at(*self._asked, x, y)),
        ]


class AnswerCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self.answer, self.note = ElidedLabel("answer"), label(look="warning", wrap=True)
        self.bars, self.what_if = Bars("Probabilities"), WhatIfPlot()
        self._bars_area, self._others = scrolling(self.bars), label(look="muted", wrap=True)
        self.varied = 0
        self.body.addWidget(self.answer)
        self.body.addWidget(self._others)
        self.body.addWidget(self._bars_area, 1)
        self.body.addWidget(self.what_if, 1)
        self.body.addWidget(self.note)

    def prepare(self, model: Model) -> None:
        schema = model.dataset.schema
        classes, self.varied = len(schema.classes), Slice.usual(model).across
        self.title.setText(f"Predicted {schema.targets[0]}")
        self._bars_area.setVisible(classes > 0)
        self._bars_area.setMaximumHeight(
            10_000 if classes > CROWDED else round(24 * classes * theme.zoom)
        )
        self._others.setVisible(len(schema.targets) > 1)
        self.what_if.setVisible(classes <= CROWDED)

    def show_answer(self, frame: Frame, values: Sequence[float] | None) -> None:
        """`values` is coded as the data set's rows are. None means that nothing is drawn yet."""
        model, schema = frame.model, frame.model.dataset.schema
        notes = ["This network has not been trained yet. Press Space."] * (frame.epoch == 0)
        if values is None:
            self.answer.setText("–")
            self.bars.show_bars([])
        else:
            row = np.array([values]).view(CodedRows)
            answers, probabilities, remarks = model.predictions(row, frame.network)
            notes += [] if schema.image_shape else remarks[:2]
            if probabilities is None:
                first, *others = predicted_texts(model, answers)[0]
                self.answer.setText(first)
                self._others.setText(",  ".join(map(" ".join, zip(schema.targets[1:20], others))))
            else:
                self.answer.setText(str(answers[0]))
                likeliest = np.array(schema.classes)[probabilities[0].argmax()]
                notes += model.decision_notes[-1:] if answers[0] != likeliest else []
                self._show_probabilities(class_titles(schema), probabilities[0].tolist())
            if not self.what_if.isHidden():
                self.what_if.show_along(
                    model, frame.network, Slice(self.varied, None, tuple(values))
                )
        self.note.setText(" ".join(notes))
        self.note.setVisible(bool(notes))

    def _show_probabilities(self, names: list[str], shares: list[float]) -> None:
        bars = [
            Bar(name, share, f"{share:.1%}".rjust(6, "\u2007"), theme.colours.of_class(index))
            for index, (name, share) in enumerate(zip(names, shares))
        ]
        if len(bars) > MAX_CLASSES:
            bars = sorted(bars, key=lambda bar: -bar.length)[:MAX_CLASSES]
        self.bars.show_bars(bars, full=1)
