"""What the pages for classes and for numbers share."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from mlpstudio.analysis.importance import Importance
from mlpstudio.data.dataset import Dataset
from mlpstudio.scores import metric_title, score_text
from mlpstudio_app.plots.bars import Bar, Bars
from mlpstudio_app.plots.rows import RowSheet
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import Card, column, holding, row, scrolling, splitter
from mlpstudio_app.widgets.sheet import Cell, Sheet
from mlpstudio_app.widgets.text import label

FEW_ROWS = 10


class Rivals(NamedTuple):
    """Scores on the same rows: all ClassScores or all NumberScores."""

    network: Any
    linear: Any
    trivial: Any


class Measure(NamedTuple):
    of: Callable[[Any], float]
    style: Callable[[float], str]
    best: Callable[[list[float]], float] = max


class ImportanceCard(Card):
    def __init__(self) -> None:
        super().__init__("What the network relies on")
        self.bars, self._caption = Bars("Permutation importance"), label(look="small", wrap=True)
        self.body.addWidget(self._caption)
        self.body.addWidget(scrolling(self.bars), 1)

    def wait(self, playing: bool) -> None:
        self._caption.setText("Measured when training pauses." if playing else "Measuring…")
        self.bars.show_bars([])

    def show_importance(self, importance: Importance, dataset: Dataset) -> None:
        metric = "accuracy" if dataset.classifies else "r2"
        self._caption.setText(f"Fall in {metric_title(metric, False)} when one input is shuffled")
        names, (drops, spreads) = dataset.schema.input_names, np.nan_to_num(importance[:2])
        self.bars.show_bars(
            [
                Bar(
                    names[at],
                    drops[at],
                    score_text(drops[at], metric),
                    theme.colours.accent,
                    spreads[at],
                )
                for at in np.argsort(-drops, kind="stable").tolist()
            ]
        )


class Page(QWidget):
    changed = Signal()
    dataset: Dataset

    def __init__(self) -> None:
        super().__init__()
        self.scores, self.rows = Sheet("Scores"), RowSheet("Rows")
        self.scores_card, self.rows_card = card("Scores", self.scores), card("", self.rows)
        self.verdict = label(look="muted", wrap=True)
        self._score_bars = Bars("Scores")
        self.scores_card.body.setStretch(1, 0)
        self.scores_card.body.addWidget(self.verdict)
        self.scores_card.body.addWidget(self._score_bars, 1)
        self.importance = ImportanceCard()

    def lay_out(self, *cards: Card) -> None:
        """Three to a line."""
        for each in cards:
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        top, bottom = (
            holding(row(*((each, 1) for each in line), spacing=8))
            for line in (cards[:3], cards[3:])
        )
        self.setLayout(column(splitter("evaluate", True, (top, 58), (bottom, 42))))

    def prepare(self, dataset: Dataset) -> None:
        self.dataset = dataset

    def show_scores(self, rivals: Rivals, chosen: int) -> None:
        raise NotImplementedError

    def show_measures(self, rivals: Rivals, measures: Mapping[str, Measure]) -> None:
        """The best of each line is bold. The first measure also gets bars and a verdict."""
        lines = []
        for name, measure in measures.items():
            values = [float(measure.of(each)) for each in rivals]
            best = measure.best([value for value in values if not math.isnan(value)] or [0.0])
            cells = (Cell(styled(value, measure.style), bold=value == best) for value in values)
            lines.append([Cell(name, theme.colours.muted), *cells])
        self.scores.show_rows(("", "Network", "Linear", "Trivial"), lines)
        sheet, (main, *_) = self.scores, measures.values()
        sheet.setFixedHeight(
            sheet.horizontalHeader().height() + sheet.verticalHeader().length() + 10
        )
        figures, colours = [float(main.of(each)) for each in rivals], theme.colours
        (network, linear, trivial), rows = figures, len(rivals.network.rows)
        self.verdict.setText(verdict(network, linear, trivial, rows, self.dataset.classifies))
        bars = zip(Rivals._fields, figures, (colours.accent, colours.training, colours.faint))
        self._score_bars.show_bars(
            [Bar(name, value, styled(value, main.style), ink) for name, value, ink in bars], full=1
        )


def verdict(network: float, linear: float, trivial: float, rows: int, counts: bool) -> str:
    """If the score `counts` right answers, a lead of one row is no lead."""
    if math.isnan(network):
        return ""
    if rows < FEW_ROWS:
        return f"Too few rows to judge by: only {rows}."
    margin = max(0.01, 1.5 / rows * counts)
    if network <= trivial:
        return "No better than ignoring the inputs."
    if network < linear - margin:
        return "A linear model does better on these rows."
    if network <= linear + margin:
        return "A linear model does about as well."
    return "The network beats both baselines."


def styled(value: float, style: Callable[[float], str]) -> str:
    return "–" if math.isnan(value) else style(value)


def card(title: str, *contents: QWidget) -> Card:
    """The first of the contents takes the spare room."""
    result = Card(title)
    for index, each in enumerate(contents):
        result.body.addWidget(each, int(index == 0))
    return result
