"""The undo stack. A step may hold a whole run with its data, so memory limits it as well."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack

from mlpstudio.files.contents import Contents

MAX_STEPS = 200
BUDGET_BYTES = 512 * 1024**2  # the newest step is kept whatever its size


class Swap(NamedTuple):
    """Puts one state in place, and returns the way back to the state that it displaced."""

    make: Callable[[], "Swap"]
    holds: tuple[Contents, ...] = ()


def held_bytes(contents: Contents) -> dict[int, int]:
    """Sizes by identity, since runs share their data and their earlier epochs."""
    arrays = (each if each.base is None else each.base for each in contents.arrays.values())
    sizes = {id(each): getattr(each, "nbytes", 0) for each in arrays}
    for checkpoint in contents.timeline.checkpoints:
        sizes[id(checkpoint)], sizes[id(checkpoint.best)] = (
            checkpoint.nbytes,
            checkpoint.best.nbytes,
        )
    return sizes


class _Step(QUndoCommand):
    """An edit that has been made. Undo and redo each trade the present state for the other one,
    so whatever was trained in between is kept on its own side."""

    def __init__(self, text: str, back: Swap, gesture: object) -> None:
        super().__init__(text)
        self.swap, self.gesture, self._fresh = back, gesture, True
        self._sizes: dict[int, int] | None = None

    @property
    def sizes(self) -> dict[int, int]:
        if self._sizes is None:
            runs = map(held_bytes, self.swap.holds)
            self._sizes = {key: size for run in runs for key, size in run.items()}
        return self._sizes

    def undo(self) -> None:
        self.swap, self._sizes = self.swap.make(), None

    def redo(self) -> None:
        if not self._fresh:
            self.undo()
        self._fresh = False

    def id(self) -> int:
        return -1 if self.gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        return isinstance(other, _Step) and other.gesture == self.gesture


class Steps(QUndoStack):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, undoLimit=MAX_STEPS)
        self.budget = BUDGET_BYTES

    @property
    def nbytes(self) -> int:
        return sum(
            {key: size for step in self._steps() for key, size in step.sizes.items()}.values()
        )

    def record(self, text: str, back: Swap, gesture: object) -> None:
        self.push(_Step(text, back, gesture))
        if back.holds:
            self._forget_the_oldest()

    def _steps(self) -> list[_Step]:
        commands = map(self.command, range(self.count()))
        return [step for step in commands if isinstance(step, _Step)]

    def _forget_the_oldest(self) -> None:
        steps = self._steps()
        sizes: dict[int, int] = {}
        total = 0
        for age, step in enumerate(reversed(steps)):
            total += sum(step.sizes[key] for key in step.sizes.keys() - sizes.keys())
            sizes |= step.sizes
            if age and total > self.budget:
                self._keep_only(steps[-age:])
                return

    def _keep_only(self, steps: list[_Step]) -> None:
        """Qt cannot drop the bottom of a stack, so it is built again."""
        clean = self.cleanIndex() - (self.count() - len(steps))
        kept = [_Step(step.text(), step.swap, None) for step in steps]
        kept[-1].gesture = steps[-1].gesture
        self.clear()
        if clean != 0:
            self.resetClean()
        for count, step in enumerate(kept, 1):
            self.push(step)
            if count == clean:
                self.setClean()
