"""Every measure of a network beside its baselines'."""

import math

from mlpstudio.analysis.measures import Rivals, figure_text, measures
from mlpstudio.scores import is_error, metric_title
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.sheet import Cell, Sheet


class MeasureSheet(Sheet):
    def __init__(self) -> None:
        super().__init__("Scores", row_height=20)

    def show_rivals(self, rivals: Rivals, target: int | None = None) -> tuple[str, list[float]]:
        """The best of each line is bold. Return the headline's key and its values."""
        columns = [measures(each, target) for each in rivals]
        figures = {key: [each[key] for each in columns] for key in columns[0]}
        lines = []
        for key, values in figures.items():
            known = [value for value in values if not math.isnan(value)]
            best = (min if is_error(key) else max)(known, default=0)
            cells = (Cell(figure_text(value, key), bold=value == best) for value in values)
            lines.append([Cell(metric_title(key), theme.colours.muted), *cells])
        self.show_rows(("", "Network", "Linear", "Trivial"), lines)
        self.setFixedHeight(self.horizontalHeader().height() + self.verticalHeader().length() + 6)
        return next(iter(figures.items()))
