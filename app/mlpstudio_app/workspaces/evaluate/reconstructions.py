"""The page for an autoencoder."""

import numpy as np

from mlpstudio.analysis.measures import Rivals
from mlpstudio.analysis.metrics import NumberScores
from mlpstudio.analysis.pictures.codes import code_place, copy_errors
from mlpstudio.arrays import Array
from mlpstudio.model import Model
from mlpstudio_app.plots.bars import Bar, Bars
from mlpstudio_app.plots.gallery import MAX_PICTURES, Gallery
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import scrolling
from mlpstudio_app.widgets.text import number
from mlpstudio_app.workspaces.evaluate.page import Page, card


class Copies(Gallery):
    def __init__(self) -> None:
        super().__init__(lambda at: [f"Row {self._numbers[at]:,}", f"RMSE {self.captions[at]}"])

    def show_copies(self, model: Model, scores: NumberScores, errors: Array, order: Array) -> None:
        listed = order[:MAX_PICTURES]
        self._numbers = scores.rows[listed] + 1
        self.show_pictures(model.dataset, scores.actual[listed])
        self.show_beside(scores.predicted[listed])
        self.show_captions([number(each, 3) for each in errors[listed].tolist()])


class ReconstructionsPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.worst, self.best, self.some = Copies(), Copies(), Copies()
        self.by_class = Bars("Error by class")
        self.scores_card.caption.show()
        self.importance.title.setText("Where it errs")
        self.lay_out(
            self.scores_card,
            card("Some copies, with their RMSE", self.some),
            card("RMSE by class", scrolling(self.by_class)),
            card("The worst copies", self.worst),
            card("The best copies", self.best),
            self.importance,
        )

    def prepare(self, model: Model) -> None:
        super().prepare(model)
        count = model.network.shape[code_place(model.network)]
        self.scores_card.caption.setText(
            f"Over all the pixels. Linear keeps {count:,} principal components, and trivial "
            "always draws the average picture."
        )

    def show_scores(self, rivals: Rivals, chosen: int) -> None:
        scores, labelled = rivals[chosen], self.dataset.labelled
        assert isinstance(scores, NumberScores)
        assert labelled is not None
        self.scores_card.show_rivals(rivals)
        errors = copy_errors(scores, labelled)
        order = np.argsort(errors.by_row, kind="stable")
        mixed = np.random.default_rng(0).permutation(len(order))
        for copies, listed in (self.worst, order[::-1]), (self.best, order), (self.some, mixed):
            copies.show_copies(self.model, scores, errors.by_row, listed)
        by_class = enumerate(zip(labelled.class_names, errors.by_class.tolist()))
        self.by_class.show_bars(
            [
                Bar(name, error, number(error, 3), theme.colours.of_class(at))
                for at, (name, error) in by_class
                if np.isfinite(error)
            ]
        )
        self.importance.show_map(errors.by_pixel, "The RMSE of each pixel")
