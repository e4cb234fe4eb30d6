"""What to compare: the settings with their values, and how many seeds and folds."""

from typing import Any, get_args

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QMenu, QWidget

from mlpstudio.comparison.plan import MAX_RUNS, RankBy
from mlpstudio.comparison.variables import VARIABLES, suited_to, value_text
from mlpstudio.errors import SettingError
from mlpstudio.model import Model
from mlpstudio.scores import metric_title
from mlpstudio_app.theme import icon, theme
from mlpstudio_app.widgets.boxes import column, row
from mlpstudio_app.widgets.controls import Button, Check, Chips, Choice, NumberBox, Option
from mlpstudio_app.widgets.text import describe, label
from mlpstudio_app.workspaces.compare.questions import (
    every_value,
    listed,
    usual_seeds,
    usual_values,
)

MAX_SETTINGS, MAX_TRIALS, USUAL_FOLDS = 4, 500, 5


class SettingRow(QWidget):
    """Its values follow the design until the user gives some."""

    model: Model

    def __init__(self, key: str) -> None:
        super().__init__()
        self.random = self.given = False
        self._first_key, self._offered = key, list(VARIABLES)
        self.setting = Choice(Option(one.keyword, one.title) for one in VARIABLES.values())
        self.setting.setMinimumContentsLength(10)
        self.setting.show_value(key)
        self.values = QLineEdit()
        self.remove = Button("Remove", "Stop varying this setting.", "quiet", "remove", 12)
        describe(self.setting, "Setting", "The setting to vary.")
        describe(self.values, "Values", "The values to try, with commas between them.")
        arrow = icon("down", theme.colours.muted, 11)
        offer = self.values.addAction(arrow, QLineEdit.ActionPosition.TrailingPosition)
        offer.setText("Choose values")
        offer.setShortcut("Alt+Down")
        offer.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        offer.triggered.connect(self._offer_values)
        self.setLayout(row(self.setting, (self.values, 1), self.remove, spacing=4))
        self.setting.activated.connect(self.suggest)
        self.values.textEdited.connect(self._note_given)

    def suit(self, model: Model) -> None:
        """Offer only the settings that suit the model's data."""
        self.model, chosen, keys = model, self.setting.value, suited_to(model.dataset)
        if keys == self._offered:
            return
        self._offered = keys
        self.setting.offer(Option(key, VARIABLES[key].title) for key in keys)
        self.setting.show_value(chosen if chosen in keys else self._first_key)
        if chosen not in keys:
            self.suggest()

    def give(self, text: str) -> None:
        self.values.setText(text)
        self.values.setCursorPosition(0)
        self.given = True

    def suggest(self) -> None:
        key = self.setting.value
        span = VARIABLES[key].span if self.random else None
        self.give(
            "..".join(map(value_text, span)) if span else listed(usual_values(key, self.model))
        )
        self.given = False

    def _note_given(self) -> None:
        self.given = True

    def _offer_values(self) -> None:
        typed = [part.strip() for part in self.values.text().split(",")]
        chosen = [part for part in typed if part and ".." not in part]
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text in map(value_text, every_value(self.setting.value, self.model)):
            action = menu.addAction(text)
            action.setCheckable(True)
            action.setChecked(text in chosen)
            after = [one for one in chosen if one != text] if text in chosen else [*chosen, text]
            action.triggered.connect(lambda _=False, after=after: self.give(", ".join(after)))
        corner = self.values.mapToGlobal(self.values.rect().bottomRight())
        corner.setX(corner.x() - menu.sizeHint().width())
        menu.popup(corner)


class Form(QWidget):
    """It varies no setting for a cross-validation, one for a comparison, and more for a search."""

    submitted = Signal()

    def __init__(self, action: str, *keys: str) -> None:
        super().__init__()
        self.searching = len(keys) > 1
        self._counts_given = False
        self.seeds = NumberBox(1, MAX_RUNS, whole=True)
        self.folds = NumberBox(
            1 if keys else 2, MAX_RUNS, whole=True, lowest_means="off" * bool(keys)
        )
        self.consecutive = Check("Consecutive")
        self.rank_by = Choice()
        describe(self.rank_by, "Measure", "The measure by which the runs are scored and ranked.")
        self.start = Button(action, "Train every run afresh from the present design.", "primary")
        describe(self.seeds, "Seeds", "How many random starts each variant is trained from.")
        describe(
            self.folds, "Folds", "Cut the rows into this many parts, and hold each out in turn."
        )
        describe(self.consecutive, "Consecutive", "Make each fold a block of neighbouring rows.")
        self.rows = [SettingRow(key) for key in (*keys, *("l2", "batch_size") * self.searching)]
        self.kind = Chips(
            [
                Option("grid", "Grid", "Try every combination of the values."),
                Option("random", "Random", "Draw values from lists, or ranges such as 0.001..0.1."),
            ]
        )
        self.trials, self._trials_label = (
            NumberBox(2, MAX_TRIALS, whole=True),
            label("Trials", "muted"),
        )
        self.trials.setValue(20)
        describe(self.trials, "Trials", "How many combinations to draw.")
        self.add = Button("+ Add a setting", "Search over one more setting.", "link")
        self._used = self.rows[: len(keys)]
        self._arrange()
        self.start.clicked.connect(self.submitted)
        self.folds.valueChanged.connect(self._show_controls)
        self.kind.chosen.connect(self._change_kind)
        self.add.clicked.connect(self._add_row)
        for box in self.seeds, self.folds:
            box.valueChanged.connect(self._note_counts)
        for each in self.rows:
            each.values.returnPressed.connect(self._submit_typed)
            each.remove.clicked.connect(lambda _=False, each=each: self._remove_row(each))

    def _arrange(self) -> None:
        seeds = label("Seeds", "muted"), self.seeds
        folds = label("Folds", "muted"), self.folds, self.consecutive, self.rank_by
        search = row(self.kind, self._trials_label, self.trials, self.add, 1)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(14)
        self._grid.setVerticalSpacing(4)
        if self.searching:
            self.setLayout(column(self._grid, row((search, 1), *seeds, *folds, self.start)))
        elif self.rows:
            self.setLayout(row(label("Vary", "muted"), (self._grid, 1), *seeds, *folds, self.start))
        else:
            self.setLayout(row(*seeds, *folds, 1, self.start))
        self._place_rows()

    def _place_rows(self) -> None:
        for each in self.rows:
            self._grid.removeWidget(each)
            each.setParent(self)
        for at, each in enumerate(self._used):
            self._grid.addWidget(each, *divmod(at, 2))
        self._show_controls()

    def _show_controls(self) -> None:
        for each in self.rows:
            each.setVisible(each in self._used)
            each.remove.setVisible(self.searching and len(self._used) > 1)
        self.consecutive.setVisible(self.folds.value() > 1)
        if self.searching:
            self.add.setEnabled(len(self._used) < MAX_SETTINGS)
            for each_widget in self.trials, self._trials_label:
                each_widget.setVisible(self.kind.value == "random")

    def follow(self, model: Model, keep: bool = False) -> None:
        """Whatever the user has not set suits itself to the design, unless told to `keep` the
        values that the results on show came from."""
        for each in self.rows:
            each.suit(model)
            if not (each.given or (keep and each.values.text())):
                layerless = not model.project.network.hidden
                if layerless and VARIABLES[each.setting.value].repeated:
                    each.setting.show_value("depth")
                each.suggest()
        self._offer_measures(model)
        if not self._counts_given:
            self.seeds.show_value(usual_seeds(model, self.searching) if self.rows else 1)
            if not self.rows:
                self.folds.show_value(min(USUAL_FOLDS, len(model.dataset) // 2))
        self._show_controls()

    def _offer_measures(self, model: Model) -> None:
        keys = get_args(RankBy) if model.dataset.classifies else ["loss"]
        options = {None: model.metric} | {key: key for key in keys if key != model.metric}
        chosen = self.rank_by.value if self.rank_by.value in options else None
        self.rank_by.offer(
            Option(key, f"By {metric_title(name, False)}") for key, name in options.items()
        )
        self.rank_by.show_value(chosen)
        self.rank_by.setMinimumContentsLength(14 if model.metric == "balanced_accuracy" else 9)

    def show_choices(self, vary: dict[str, str], random: int | None) -> None:
        if self.searching:
            self.kind.show_value("random" if random else "grid")
            self.trials.show_value(random or self.trials.value())
            self._change_kind()
        if vary:
            self._used = self.rows[: len(vary)]
            for each, (key, text) in zip(self._used, vary.items()):
                each.setting.show_value(key)
                each.suggest()
                if text and text != each.values.text():
                    each.give(text)
        self._place_rows()

    def show_counts(self, seeds: int | None, folds: int | None, consecutive: bool) -> None:
        """None leaves a count to `follow`."""
        self._counts_given = bool(seeds or folds)
        self.folds.show_value(folds or (1 if self.rows else USUAL_FOLDS))
        self.seeds.show_value(seeds or 1)
        self.consecutive.setChecked(consecutive)

    def choices(self) -> dict[str, Any]:
        """The arguments of `plan_comparison`."""
        for box in self.seeds, self.folds, self.trials:
            box.interpretText()
        vary: dict[str, str] = {}
        for each in self._used:
            if each.setting.value in vary:
                raise SettingError(each.setting.value, "it is varied twice")
            vary[each.setting.value] = each.values.text()
        folds = int(self.folds.value()) if self.folds.value() > 1 else None
        return {
            "vary": vary,
            "seeds": int(self.seeds.value()),
            "folds": folds,
            "consecutive": bool(folds) and self.consecutive.isChecked(),
            "rank_by": self.rank_by.value,
            "random": int(self.trials.value()) if self.kind.value == "random" else None,
        }

    def _note_counts(self) -> None:
        self._counts_given = True

    def _submit_typed(self) -> None:
        self.window().setFocus()  # so that Space plays again
        self.submitted.emit()

    def _change_kind(self) -> None:
        for each in self.rows:
            each.random = self.kind.value == "random"
            if not each.given or (".." in each.values.text() and not each.random):
                each.suggest()
        self._show_controls()

    def _add_row(self) -> None:
        taken = {each.setting.value for each in self._used}
        added = next(each for each in self.rows if each not in self._used)
        if added.setting.value in taken:
            spare = "l2", "batch_size", "optimizer", "learning_rate"
            added.setting.show_value(next(key for key in spare if key not in taken))
        added.suggest()
        self._used.append(added)
        self._place_rows()

    def _remove_row(self, removed: SettingRow) -> None:
        self._used.remove(removed)
        self._place_rows()
