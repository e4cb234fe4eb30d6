"""How the variants stand, and whether the leader's lead is more than luck."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.comparison.plan import Plan
from mlpstudio.comparison.runs import RunResult
from mlpstudio.comparison.statistics import SIGNIFICANCE, Estimate, estimate
from mlpstudio.comparison.variables import Variant, label
from mlpstudio.scores import is_share, metric_title

FEW_SEEDS = 5  # with fewer, Student's t is so large that even a wide gap may not count as clear


@dataclass(frozen=True, eq=False)
class Standing:
    """One variant's results so far."""

    plan: Plan
    variant: int
    runs: tuple[RunResult, ...]

    @property
    def settings(self) -> Variant:
        return self.plan.variants[self.variant]

    @property
    def label(self) -> str:
        return label(self.settings)

    @property
    def failures(self) -> int:
        return sum(run.failed for run in self.runs)

    def values(self, figure: str) -> Array:
        """One per planned run, in an order that pairs up with other variants. NaN if unknown."""
        values = np.full(self.plan.repeats, np.nan)
        for run in self.runs:
            values[run.run % self.plan.repeats] = getattr(run, figure)
        return values

    def estimate(self, figure: str) -> Estimate:
        """Of "score", "loss", "train_score" or "test_score", over the runs that did not fail."""
        return estimate(self.values(figure), self.plan.folds)

    @cached_property
    def score(self) -> Estimate:
        return self.estimate("score")

    @cached_property
    def loss(self) -> Estimate:
        return self.estimate("loss")


def _sign(plan: Plan) -> int:
    return -1 if plan.rank_by == "loss" else 1


def ranked(standings: Sequence[Standing]) -> list[Standing]:
    """Those with a score, best first. The mean of a variant's survivors flatters it, so fewer
    failures come first. Equal scores are told apart by the loss, if it is the same loss."""

    def merit(one: Standing) -> tuple[float, ...]:
        loss = 0 if one.plan.varies_loss else one.loss.mean
        return one.failures / len(one.runs), -_sign(one.plan) * round(one.score.mean, 12), loss

    return sorted((one for one in standings if math.isfinite(one.score.mean)), key=merit)


class Lead(NamedTuple):
    """A difference in score between runs that share their seed and fold."""

    size: float
    run_noise: float  # the margin that the seeds or folds leave; NaN without two pairs
    row_noise: float  # with one split: the margin from the luck of its judging rows

    @property
    def is_clear(self) -> bool:
        return self.size > math.hypot(self.run_noise, self.row_noise) + 1e-12


def lead(one: Standing, other: Standing, held_out: bool, rivals: int = 1) -> Lead:
    """The best of many stands out by luck alone, so its `rivals` share the significance level."""
    plan, alpha = one.plan, SIGNIFICANCE / rivals
    ahead = _sign(plan) * (one.values("score") - other.values("score"))
    size, run_noise = estimate(ahead, plan.folds, alpha)
    if plan.folds or not held_out:
        return Lead(size, run_noise, 0.0)
    partners = {run.run % plan.repeats: run for run in other.runs if not run.failed}
    gaps = [
        run.portions - partner.portions
        for run in one.runs
        if not run.failed and (partner := partners.get(run.run % plan.repeats))
    ]
    if not gaps:
        return Lead(size, run_noise, 0.0)
    return Lead(size, run_noise, estimate(sum(gaps[1:], gaps[0]) / len(gaps), None, alpha).margin)


def verdict(order: Sequence[Standing], metric: str, held_out_rows: int) -> str:
    """One plain sentence on the first two of `order`, and one on the rest."""
    best, second, rivals = order[0], order[1], len(order) - 1
    first = lead(best, second, held_out_rows > 0, rivals)
    repeats = "folds" if best.plan.folds else "seeds"
    a, b = f"“{best.label}”", f"“{second.label}”"

    def amount(value: float) -> str:
        return f"{100 * value:.1f} points" if is_share(metric) else f"{value:.2g}"

    ahead = f"{a} beats {b} by {amount(first.size)} of {metric_title(metric, False)}"
    noise = f"±{amount(math.hypot(first.run_noise, first.row_noise))}"
    if second.failures / len(second.runs) > best.failures / len(best.runs):
        text = (
            f"{a} is the more reliable: {best.failures} of its {len(best.runs)} runs failed, "
            f"against {second.failures} of {len(second.runs)} for {b}."
        )
    elif math.isnan(first.run_noise):
        return f"{a} leads, but it takes at least two {repeats} to tell a difference from noise."
    elif first.size < 1e-12:
        text = f"{a} does no better than {b} on the same {repeats}"
        by_loss = not best.plan.varies_loss and best.loss.mean < second.loss.mean
        text += "; it comes first only for its lower loss." if by_loss else "."
    elif first.is_clear:
        text = f"{ahead}, which is larger than the noise ({noise})."
    elif first.size > first.run_noise:
        text = (
            f"{ahead}, steadily across seeds, but that is within the noise of having only "
            f"{held_out_rows:,} validation rows; folds would use every row."
        )
    else:
        text = f"{ahead}, which is within the noise ({noise}), so it may be luck."
    if rivals > 1 and best.plan.repeats > 1:
        clear = sum(lead(best, other, held_out_rows > 0, rivals).is_clear for other in order[1:])
        share = "all" if clear == rivals else f"{clear} of the" if clear else "any of the"
        text += f" It is {'clearly' if clear else 'not clearly'} ahead of {share} {rivals:,} others"
        few = clear < rivals and not best.plan.folds and best.plan.seeds < FEW_SEEDS
        text += f"; {best.plan.seeds} seeds can show only very steady leads." if few else "."
    return text
