import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio.comparison import plan_comparison
from mlpstudio.comparison.runs import RunResult
from mlpstudio.comparison.statistics import estimate, mean_curves, student_t


@pytest.mark.parametrize(
    ("degrees_of_freedom", "alpha", "printed"),
    [(1, 0.05, 12.706), (4, 0.05, 2.776), (9, 0.01, 3.250), (1000, 0.05, 1.962), (1, 0.001, 636.6)],
)
def test_students_t_matches_the_printed_tables(degrees_of_freedom, alpha, printed):
    assert student_t(degrees_of_freedom, alpha) == pytest.approx(printed, rel=3e-4)


def test_folds_get_a_wider_interval_than_seeds():
    scores = np.array([1.0, 2, 3, 4, 5])  # variance 2.5
    assert estimate(scores) == pytest.approx((3, 2.776 * (2.5 / 5) ** 0.5), rel=1e-3)
    assert estimate(scores, 5) == pytest.approx((3, 2.776 * (2.5 * 0.45) ** 0.5), rel=1e-3)
    assert estimate(np.tile(scores, 9), 5) == estimate(scores, 5)  # the same rows again
    assert estimate(np.append(scores, np.nan)) == estimate(scores)


def test_a_run_that_stops_early_stays_in_the_mean():
    def run(losses, outcome="patience"):
        curves = np.column_stack([np.arange(len(losses)), *[losses] * 4])
        return RunResult(0, outcome, "", curves=curves)

    curves = mean_curves([run([8.0, 6]), run([4.0, 2, 2, 0]), run([1e9], "diverged")])
    assert_array_equal(curves.train_loss.mean, [6, 4, 4, 3])
    assert_array_equal(curves.running, [2, 2, 1, 1])
    assert_allclose(curves.validation_loss.deviation[-1], 18**0.5)


def judged(*variants, portions=None, data="iris"):
    """A comparison with made-up scores. None is a run that diverged."""
    seeds = len(variants[0])
    result = plan_comparison(data, {"width": range(1, len(variants) + 1)}, seeds=seeds)
    for number, score in enumerate(score for scores in variants for score in scores):
        if score is None:
            result.keep(RunResult(number, "diverged", "Too fast."))
        else:
            luck = np.zeros(20) if portions is None or number >= seeds else portions
            figures = {"score": score, "loss": 1 - score, "portions": score + luck}
            result.keep(RunResult(number, "epoch_limit", "", **figures))
    return result


def test_pairing_finds_a_steady_lead_among_very_different_seeds():
    verdict = judged([0.52, 0.73, 0.91], [0.5, 0.7, 0.89]).verdict()
    assert "by 2.3 points of accuracy, which is larger than the noise (±1.4 points)" in verdict
    assert "within the noise" in judged([0.73, 0.91, 0.52], [0.5, 0.7, 0.89]).verdict()


def test_a_lead_that_rests_on_one_row_is_not_called_real():
    one_row = np.append(0.5, np.zeros(19)) - 0.025
    verdict = judged([0.925] * 10, [0.9] * 10, portions=one_row).verdict()
    assert "within the noise of having only 38 validation rows" in verdict


def test_ties_single_runs_and_failures_are_said_plainly():
    assert "no better" in judged([0.9, 0.8], [0.9, 0.8]).verdict()
    assert "at least two seeds" in judged([0.9], [0.8]).verdict()
    flattered = judged([1.0, None, None], [0.8, 0.8, 0.8])
    assert flattered.winner().variant == 1
    assert "0 of its 3 runs failed, against 2 of 3" in flattered.verdict()
    assert judged([None], [None]).verdict() == "No run has a score."


def test_equal_variants_are_rarely_told_apart():
    random = np.random.default_rng(0)
    verdicts = [judged(*random.normal(0.8, 0.05, (4, 5))).verdict() for _ in range(100)]
    assert sum("larger than the noise" in verdict for verdict in verdicts) <= 5


def test_few_seeds_are_blamed_when_a_wide_gap_is_not_clear():
    unsteady = judged([0.99, 0.99, 0.99], [0.98, 0.9, 0.99], [0.6, 0.8, 0.7]).verdict()
    assert unsteady.endswith(
        "not clearly ahead of any of the 2 others; 3 seeds can show only very steady leads."
    )
    assert judged([0.9] * 3, [0.8] * 3, [0.7] * 3).verdict().endswith("ahead of all 2 others.")


def test_a_new_result_changes_a_ranking_that_was_already_read():
    result = judged([0.9, 0.9], [0.8, 0.8])
    assert result.verdict().startswith("“width 1” beats")
    result.keep(RunResult(0, "epoch_limit", "", score=0.1, portions=np.full(20, 0.1)))
    assert result.ranking()[0].variant == 1 and result.verdict().startswith("“width 2” beats")


def test_a_tie_says_what_decided_the_order():
    result = judged([0.9, 0.9], [0.9, 0.9])
    result.keep(RunResult(3, "epoch_limit", "", score=0.9, loss=0.01, portions=np.full(20, 0.9)))
    assert result.verdict() == (
        "“width 2” does no better than “width 1” on the same seeds; it comes first only for its "
        "lower loss."
    )
