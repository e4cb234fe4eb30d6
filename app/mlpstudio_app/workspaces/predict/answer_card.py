"""The answer for one row, and how it would change along one input."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from mlpstudio.analysis.surface import Slice, cell_centres, extent
from mlpstudio.arrays import Array
from mlpstudio.data.dataset import CodedRows
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio.predictor import Predictions, Uncertainty
from mlpstudio_app.plots.answers import answer_lines
from mlpstudio_app.plots.bars import Bar, Bars
from mlpstudio_app.plots.items import Curve
from mlpstudio_app.plots.legend import MAX_CLASSES, Entry, Legend
from mlpstudio_app.plots.picture_view import PictureView, picture_of
from mlpstudio_app.plots.plot import Plot, padded
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.theme import pen, theme, translucent
from mlpstudio_app.widgets.boxes import Card, scrolling
from mlpstudio_app.widgets.text import (
    ElidedLabel,
    class_titles,
    label,
    measurement,
    number,
    raw_value,
    tip,
)

POINTS = 120
ABOUT_DOUBT = (
    "The disagreement is the standard deviation of the members' answers.",
    "The range also allows for noise: it holds about 90% of new rows like these.",
)
CROWDED = 5  # with more classes than this, their bars take the whole card


def predicted_texts(model: Model, values: Array) -> list[list[str]]:
    """For each row, each target's predicted number."""
    spreads = model.preparation.targets.own_spread if model.preparation.targets else ()
    rows = np.reshape(values, (-1, len(spreads))).tolist()
    return [list(map(measurement, row, spreads)) for row in rows]


def uncertainty_texts(
    model: Model, uncertainty: Uncertainty, rows: int = 1
) -> dict[str, list[str]]:
    """A committee's columns: for each heading, texts for the first rows and target."""

    def texts(values: Array) -> list[str]:
        return [row[0] for row in predicted_texts(model, values[:rows])]

    members, disagreement, agreeing, low, high = uncertainty
    if agreeing is not None:
        return {
            "members agreeing": [
                f"{count} of {len(members)}" for count in agreeing[:rows].tolist()
            ],
            "disagreement": [f"±{share:.1%}" for share in disagreement[:rows].tolist()],
        }
    first = disagreement.reshape(len(disagreement), -1)[:rows, 0].tolist()
    columns = {"disagreement": [f"±{number(each, 2)}" for each in first]}
    if low is None or high is None:
        return columns
    return {"90% range": list(map(" to ".join, zip(texts(low), texts(high))))} | columns


def _predictions(model: Model, row: CodedRows, network: Network) -> Predictions:
    """A drawing gets no notes on single pixels, which would also slow the pen."""
    if not (model.dataset.schema.image_shape and model.dataset.classifies):
        return model.predictions(row, network)
    chances = model.answers(row, network)
    return Predictions(
        np.take(model.dataset.class_names, model.decision.choose(chances)), chances, []
    )


def _row_at(view: Slice, values: Array) -> CodedRows:
    """The held row, once for each of these values of the varied input."""
    rows = np.tile(np.array(view.held), (len(values), 1))
    rows[:, view.across] = values
    return rows.view(CodedRows)


class WhatIfPlot(Plot):
    def __init__(self) -> None:
        super().__init__("The answer along one input", grid=True)
        self.here: Curve = self.add(Curve())
        self.key = Legend()
        self.key.hide()
        self.members: Curve = self.add(Curve())
        self.ends: Curve = self.add(Curve())
        self.curves: list[Curve] = [self.add(Curve()) for _ in range(MAX_CLASSES)]

    def show_along(self, model: Model, network: Network, view: Slice) -> None:
        self._asked, dataset, colours = (model, network, view), model.dataset, theme.colours
        value, (low, high) = view.held[view.across], extent(dataset, view.across)
        across = min(low, value), max(high, value)  # which a NaN leaves as they are
        along = cell_centres(dataset, view.across, across, POINTS)
        rows = _row_at(view, along)
        answers = model.answers(rows, network)[:, : MAX_CLASSES if dataset.classifies else 1]
        self._show_members(along, rows)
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
                curve.show_line(along, answers[:, index], pen(ink, 2.4))
        self.here.show_line(np.full(2, value), np.array(up), pen(colours.muted, 1.3, dashed=True))
        self.show_range(across, up)

    def _show_members(self, along: Array, rows: CodedRows) -> None:
        """For numbers: each member's curve, and the ends of the range."""
        (model, network, _), ink = self._asked, theme.colours.positive
        self.members.setVisible(bool(model.committee.others) and not model.dataset.classifies)
        self.ends.setVisible(model.committee.ranges is not None)
        self.key.setVisible(self.members.isVisible())
        if self.members.isVisible():
            thin, dashed = pen(translucent(ink, 0.35), 1), pen(ink, 1, dashed=True)
            entries = [Entry("committee", pen(ink, 2.4)), Entry("members", thin)]
            self.key.show_entries(entries + [Entry("90% range", dashed)] * self.ends.isVisible())
            members, _, _, low, high = model.uncertainty(rows, network)
            first = members.reshape(len(members), POINTS, -1)[..., 0]
            self.members.show_lines(along, first, thin)
            if low is not None and high is not None:
                ends = np.reshape([low, high], (2, POINTS, -1))[..., 0]
                self.ends.show_lines(along, ends, dashed)

    def facts_at(self, x: float, y: float) -> list[str]:
        column, (model, network, view) = self.across.column, self._asked
        row = _row_at(view, np.array([round(x) if column.kind == "category" else x]))
        return [
            f"If {column.name} were {raw_value(column, x)}",
            *answer_lines(model, model.answers(row, network)[0]),
        ]


class AnswerCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self.answer, self.note = ElidedLabel("answer"), label(look="warning", wrap=True)
        self.answer.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that a screen reader speaks it
        self.bars, self.what_if = Bars("Probabilities"), WhatIfPlot()
        self._bars_area, self._others = scrolling(self.bars), label(look="muted", wrap=True)
        self.doubt = label(wrap=True)
        self.doubt.setToolTip(tip(*ABOUT_DOUBT))
        self.varied = 0
        self.body.addWidget(self.answer)
        self.body.addWidget(self.doubt)
        self.body.addWidget(self._others)
        self.body.addWidget(self._bars_area, 1)
        self.copy = PictureView("Reconstruction", lines=0)
        self.body.addWidget(self.copy, 1)
        self.body.addWidget(self.what_if, 1)
        self.body.addWidget(self.what_if.key)
        self.body.addWidget(self.note)

    def prepare(self, model: Model) -> None:
        schema = model.dataset.schema
        classes, self.varied = len(schema.classes), Slice.usual(model).across
        copies, roomy = model.dataset.reproduces, classes > CROWDED or bool(schema.image_shape)
        self.title.setText("Reconstruction" if copies else f"Predicted {schema.targets[0]}")
        self.copy.setVisible(copies)
        self.answer.setVisible(not copies)
        self._bars_area.setVisible(classes > 0)
        self._bars_area.setMaximumHeight(10_000 if roomy else round(24 * classes * theme.zoom))
        self._others.setVisible(len(schema.targets) > 1 and not copies)
        self.what_if.key.hide()
        self.what_if.setVisible(not roomy)

    def show_picture(self, frame: Frame, pixels: Array | None) -> None:
        model = frame.model
        if model.dataset.reproduces:
            copy = None if pixels is None else model.answers(pixels[None], frame.network)[0]
            self.copy.show_picture(QImage() if copy is None else picture_of(model.dataset, copy))
            pixels = None
        self.show_answer(frame, None if pixels is None else pixels.tolist())

    def show_answer(self, frame: Frame, values: Sequence[float] | None) -> None:
        """`values` is coded as the data set's rows are. None means that nothing is drawn yet."""
        model, schema = frame.model, frame.model.dataset.schema
        notes = ["This network has not been trained yet. Press Space."] * (frame.epoch == 0)
        self.doubt.setVisible(bool(model.committee.others) and values is not None)
        if values is None:
            self.answer.setText("–")
            self.bars.show_bars([])
        else:
            row = np.array([values]).view(CodedRows)
            answers, probabilities, remarks = _predictions(model, row, frame.network)
            notes += remarks[:2]
            if model.committee.others:
                texts = uncertainty_texts(model, model.uncertainty(row, frame.network)).items()
                words = ";  ".join(f"{name} {text}" for name, (text,) in texts)
                self.doubt.setText(words[0].upper() + words[1:])
            if probabilities is None:
                first, *others = predicted_texts(model, answers)[0]
                self.answer.setText(first)
                self._others.setText(",  ".join(map(" ".join, zip(schema.targets[1:20], others))))
            else:
                self.answer.setText(str(answers[0]))
                likeliest = model.dataset.class_names[probabilities[0].argmax()]
                notes += model.decision_notes[-1:] if str(answers[0]) != likeliest else []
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
