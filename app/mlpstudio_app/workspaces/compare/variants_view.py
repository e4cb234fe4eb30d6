"""The results of varying settings: scores, a table, curves, and "Use this one"."""

from functools import cached_property, partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from mlpstudio.comparison import Comparison
from mlpstudio.comparison.standings import Standing
from mlpstudio.comparison.variables import VARIABLES, value_text
from mlpstudio.model import Model
from mlpstudio.scores import is_error, metric_title, score_text
from mlpstudio_app.plots.legend import Legend
from mlpstudio_app.state.document import Document
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import Card, column, splitter
from mlpstudio_app.widgets.controls import Button, Choice, Option
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.sheet import Cell
from mlpstudio_app.widgets.text import describe, number
from mlpstudio_app.workspaces.compare.curves import CurvesCard, Line, ink
from mlpstudio_app.workspaces.compare.score_plots import (
    DotPlot,
    HeatPlot,
    margin_text,
    run_name,
    short_name,
)
from mlpstudio_app.workspaces.compare.table import ResultsTable, TableColumn

MAX_ROWS, MAX_CURVES = 10, 6


class VariantsView(QWidget):
    comparison: Comparison

    def __init__(self, document: Document, mode: str) -> None:
        super().__init__()
        self._document = document
        self._picked: int | None = None  # until the user picks one, the leader is selected
        self.variant = 0
        self.run: int | None = None
        self._shown: list[Standing] = []
        self._plan: object = None
        self._plots = QStackedWidget()
        self.view, self._key, self.scores = Choice(), Legend(), Card()
        self.view.setMinimumContentsLength(16)
        describe(self.view, "View", "A heat map of two settings, or every run as a dot.")
        self.scores.header.addWidget(self.view)
        self.scores.body.addWidget(self._plots, 1)
        self.scores.body.addWidget(self._key)
        self.table, self._table_card = ResultsTable("Variants"), Card()
        self.table.setMinimumHeight(40)
        self.use = Button(
            "Use this one", "Take these settings and this seed, untrained; Play then trains it."
        )
        self._table_card.header.addWidget(self.use)
        self._table_card.body.addWidget(self.table, 1)
        self.curves = CurvesCard("Mean", self._lines)
        name, share = f"compare.{mode}", 54 if mode == "search" else 44
        right = splitter(
            f"{name}.right", True, (self._table_card, share), (self.curves, 100 - share)
        )
        self.setLayout(column(splitter(name, False, (self.scores, 45), (right, 55))))
        self.view.activated.connect(self._refresh)
        self.table.picked.connect(self._pick)
        self.use.clicked.connect(lambda: attempt(self, self._use))

    # Plots are slow to build, and most comparisons show only one of these two.
    @cached_property
    def dots(self) -> DotPlot:
        self._add(plot := DotPlot())
        return plot

    @cached_property
    def heat(self) -> HeatPlot:
        self._add(plot := HeatPlot())
        return plot

    def _add(self, plot: DotPlot | HeatPlot) -> None:
        self._plots.addWidget(plot)
        plot.picked.connect(self._pick)

    def show_comparison(self, comparison: Comparison) -> None:
        self.comparison, plan = comparison, comparison.plan
        if plan is not self._plan:
            self._plan, self._picked, self.run = plan, None, None
            keys = list(plan.variants[0])
            pairs = [(one, other) for at, one in enumerate(keys) for other in keys[at + 1 :]]
            maps = (
                Option(pair, " × ".join(VARIABLES[key].title for key in pair)) for pair in pairs
            )
            self.view.offer([*maps, Option(None, "Every run")])
            self.view.setVisible(bool(pairs))
            if plan.varies_loss:  # different losses are not on one scale
                self.curves.score.setChecked(True)
        self._refresh()

    def _pick(self, variant: int, run: int | None = None) -> None:
        self._picked, self.run = variant, run
        self._refresh()

    def _refresh(self) -> None:
        comparison = self.comparison
        order = [one.variant for one in comparison.ranking()]
        order += sorted(set(range(len(comparison.plan.variants))) - set(order))
        self.variant = order[0] if self._picked is None else self._picked
        listed = sorted(order) if len(order) <= MAX_ROWS else order[:MAX_ROWS]
        if self.variant not in listed:
            listed[-1] = self.variant
        self._shown, self._leader = [comparison.standing(at) for at in listed], order[0]
        self._show_scores()
        self.table.show_items(self._columns(), order, self.variant)
        chosen = comparison.standing(self.variant).label
        run = "" if self.run is None else f", {run_name(comparison, self.run)}"
        self._table_card.title.setText(f"Selected: {chosen}{run}")
        self.curves.scored_by = comparison.curve_metric
        self.curves.validated = bool(comparison.plan.folds or len(comparison.rows.split.validation))
        self.curves.refresh()

    def _show_scores(self) -> None:
        comparison, plan = self.comparison, self.comparison.plan
        rows = "Validation" if len(comparison.rows.split.validation) else "Training"
        title = f"{'Held-out' if plan.folds else rows} {metric_title(comparison.metric, False)}"
        plot = self.heat if self.view.value else self.dots
        if self.view.value:
            across, down = self.view.value
            self.heat.show_map(comparison, across, down, self.variant)
        else:
            self.dots.show_standings(comparison, self._shown, self.variant, self.run)
            title += f": the best {MAX_ROWS}" * (len(plan.variants) > MAX_ROWS)
        self.scores.title.setText(title)
        self._plots.setCurrentWidget(plot)
        self._key.show_entries(plot.key())

    def _columns(self) -> list[TableColumn]:
        standing, metric = self.comparison.standing, self.comparison.metric
        variants = self.comparison.plan.variants

        def setting(key: str) -> TableColumn:
            if key == "hidden":  # as text, 16 would sort before 4
                return TableColumn(
                    VARIABLES[key].title,
                    lambda at: tuple(map(int, str(variants[at][key]).split("x"))),
                    lambda sizes: "x".join(map(str, sizes)),
                )
            return TableColumn(VARIABLES[key].title, lambda at: variants[at][key], value_text)

        def failures(counts: tuple[int, int]) -> Cell:
            text = "{} of {}".format(*counts) if counts[1] else "–"
            return Cell(text, theme.colours.wrong if counts[0] else "")

        as_score = partial(score_text, metric=metric)
        sizes = self.comparison.parameter_counts
        loss = TableColumn(
            "Mean loss", lambda at: standing(at).loss.mean, partial(number, digits=3)
        )
        return [
            *map(setting, variants[0]),
            *[TableColumn("Parameters", sizes.__getitem__, "{:,}".format)] * bool(sizes),
            TableColumn(
                metric_title(metric),
                lambda at: standing(at).score.mean,
                as_score,
                not is_error(metric),
            ),
            TableColumn(
                "Interval",
                lambda at: standing(at).score.margin,
                partial(margin_text, metric=metric),
            ),
            *[loss] * (metric != "loss"),
            TableColumn(
                "Failed", lambda at: (standing(at).failures, len(standing(at).runs)), failures, True
            ),
        ]

    def _lines(self) -> list[Line]:
        """Of many variants, only the selected one and the leader."""
        lines, card, few = [], self.curves, len(self._shown) <= MAX_CURVES
        name = "train" if card.shows_training else "validation"
        for at, one in enumerate(self._shown):
            wanted = few or one.variant in (self.variant, self._leader)
            if wanted and (curves := self.comparison.curves(one.variant)):
                band = getattr(curves, f"{name}_{'score' if card.score.isChecked() else 'loss'}")
                spread = band if one.variant == self.variant and len(one.runs) > 1 else None
                lines.append(
                    Line(short_name(one), ink(at), curves.epochs, band.mean, spread, curves.running)
                )
        return lines

    def _use(self) -> None:
        comparison, rows = self.comparison, self.comparison.rows
        seed = None if self.run is None else comparison.plan.place(self.run).seed
        project = comparison.project(self.variant, seed)
        self._document.replace(
            f"Use {comparison.standing(self.variant).label}",
            lambda: Model(project, rows.dataset, rows.split),
        )
