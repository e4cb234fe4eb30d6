"""Making a tab show what a step wants, and noting what it shows."""

from PySide6.QtWidgets import QWidget

from mlpstudio.errors import StudioError
from mlpstudio.lessons.step import Step
from mlpstudio_app.widgets.controls import Button


def _chips(tab: QWidget) -> list[Button]:
    buttons = tab.findChildren(Button)
    return [each for each in buttons if each.property("look") == "chip" and each.isVisibleTo(tab)]


def chosen_chips(tab: QWidget) -> list[str]:
    """Which page or view is on show, wherever the tab offers several."""
    return [each.text() for each in _chips(tab) if each.autoExclusive() and each.isChecked()]


def show_view(tab: QWidget, step: Step) -> None:
    if step.view:
        if not hasattr(tab, "set_up"):
            raise StudioError(f"The {step.tab} tab takes no view.")
        try:
            tab.set_up(step.view)
        except StudioError:
            raise
        except (TypeError, ValueError, LookupError, OverflowError):  # any JSON can come this far
            raise StudioError(f"The {step.tab} tab cannot use one of its values.") from None
    for text in step.chips:  # each may bring up a page with further chips
        chip = next((each for each in _chips(tab) if each.text() == text), None)
        if chip is None:
            raise StudioError(f"The {step.tab} tab shows no {text!r}.")
        if not chip.isChecked():
            chip.click()
