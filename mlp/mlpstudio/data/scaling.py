"""Bringing numbers to the size that a network works with, and its outputs back."""

import math

import numpy as np

from mlpstudio.arrays import Array, magnitude
from mlpstudio.data.formulas import evaluate
from mlpstudio.errors import StudioError
from mlpstudio.spec import Spec

FAR_BELOW = -5.0  # spreads


class Scaling(Spec):
    """scaled = (value − center) / spread. A spread of 0 marks a constant, which scales to 0:
    the network has learned nothing about it, so a new value must not sway the answer."""

    center: tuple[float, ...]
    spread: tuple[float, ...]

    @staticmethod
    def fit(values: Array, wanted: bool) -> "Scaling":
        """Standardize every column if `wanted`, and else leave them as they are."""
        if not wanted:
            return Scaling.unchanged(values.shape[1])
        low, high = values.min(axis=0), values.max(axis=0)
        with np.errstate(all="ignore"):
            if not np.isfinite(high - low).all():
                raise StudioError("The data holds numbers too large to work with (beyond 1e307).")
            size = magnitude(np.array([low, high]))
            moderate = values / size
            center = np.where(low < high, moderate.mean(axis=0) * size, low)
            spread = np.where(low < high, moderate.std(axis=0) * size, 0)
        return Scaling(center=tuple(center.tolist()), spread=tuple(spread.tolist()))

    @staticmethod
    def unchanged(width: int) -> "Scaling":
        return Scaling(center=(0,) * width, spread=(1,) * width)

    def apply(self, values: Array) -> Array:
        scaled: Array = values - np.array(self.center)
        scaled /= np.where(self.spread, self.spread, np.inf)
        return scaled


class TargetScaling(Scaling):
    """With `log_shift`, what is scaled is log(target + log_shift)."""

    log_shift: float | None = None
    highest_log: float = 700  # an output that is a little too high gives a vastly too high answer
    never_negative: bool = False

    def apply(self, values: Array) -> Array:
        if self.log_shift is None:
            return super().apply(values)
        with np.errstate(all="ignore"):
            scaled = super().apply(np.log(values + self.log_shift))
        # A held-out target can be too low to have a logarithm.
        return np.where(np.isfinite(scaled), scaled, FAR_BELOW)

    @property
    def undo_formula(self) -> str:
        """From the network's output, a, to a number in the target's own units."""
        formula = "a * spread + center"
        if self.log_shift is not None:
            formula = f"exp(min({formula}, {self.highest_log!r}))"
            formula += f" - {self.log_shift!r}" * bool(self.log_shift)
        return f"max({formula}, 0)" if self.never_negative else formula

    @property
    def own_spread(self) -> tuple[float, ...]:
        """Roughly, in the targets' own units."""
        if self.log_shift is None:
            return self.spread
        return tuple((np.exp(self.center) * self.spread).tolist())

    def output_range(self) -> Array:
        """Shape (2, targets): the outputs beyond which the answer stays the same."""
        low, high = 0.0 if self.never_negative else -math.inf, math.inf
        if self.log_shift is not None:
            floored = self.never_negative and self.log_shift
            low, high = math.log(self.log_shift) if floored else -math.inf, self.highest_log
        with np.errstate(all="ignore"):
            ends: Array = (np.array([[low], [high]]) - self.center) / self.spread
        return np.where(self.spread, ends, 0)

    def undo(self, scaled: Array) -> Array:
        center, spread = np.array(self.center), np.array(self.spread)
        return evaluate(self.undo_formula, a=scaled, center=center, spread=spread)
