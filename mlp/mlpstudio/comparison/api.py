"""Comparisons from Python."""

from collections.abc import Callable
from concurrent.futures import Executor
from os import PathLike

from mlpstudio.comparison.plan import Plan, RankBy
from mlpstudio.comparison.runs import RunResult
from mlpstudio.comparison.search import Space, grid, random_search
from mlpstudio.comparison.study import Comparison
from mlpstudio.data.dataset import Dataset
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio.presets import starting_project
from mlpstudio.project import Project

USUAL_SEEDS = 10
Design = Model | Project | Dataset | str | PathLike[str]  # a model, or whatever makes one


def plan_comparison(
    design: Design,
    vary: Space | None = None,
    *,
    seeds: int | None = None,
    folds: int | None = None,
    consecutive: bool = False,
    rank_by: RankBy | None = None,
    random: int | None = None,
    keep_dropout: bool = False,
    start: Network | None = None,
) -> Comparison:
    """A comparison that has yet to run. A model gives its settings and rows, never its weights.

    `vary` maps settings to values, and every combination is tried; or `random` of them are drawn.
    Each is trained from several `seeds` (10, or 1 with folds), on each of the `folds`.
    `start` is a network whose weights every run begins from, in place of random ones.
    `rank_by` is the measure that becomes each run's `score`, in place of the headline.
    Other sizes do without the dropout that the data starts with, unless told to `keep_dropout`.
    """
    model = design if isinstance(design, Model) else Model(design)
    project, space = model.project, vary or {}
    if start is not None and start.shape != model.network.shape:
        raise StudioError(f"The start has shape {start.shape}, not {model.network.shape}.")
    seed = project.network.seed
    plan = {
        "project": project,
        "variants": grid(space) if random is None else random_search(space, random, seed),
        "seeds": (1 if folds else USUAL_SEEDS) if seeds is None else seeds,
        "folds": folds,
        "consecutive": consecutive,
        "rank_by": rank_by,
    }
    state = None if start is None else start.state.copy()
    checked = Plan.checked(plan)
    if checked.varies_size_alone and not keep_dropout and _has_starting_dropout(model):
        checked = checked.edit({"without_dropout": True})
    return Comparison(checked, model.dataset, model.split, state)


def _has_starting_dropout(model: Model) -> bool:
    """Any other dropout is the user's own choice."""
    data, rates = model.project.data, {layer.dropout for layer in model.project.network.hidden}
    if not any(rates):
        return False
    start = starting_project(data.source or model.dataset, data.autoencoder)
    return rates == {layer.dropout for layer in start.network.hidden}


def compare(
    design: Design,
    vary: Space | None = None,
    *,
    seeds: int | None = None,
    folds: int | None = None,
    consecutive: bool = False,
    rank_by: RankBy | None = None,
    random: int | None = None,
    keep_dropout: bool = False,
    executor: Executor | None = None,
    on_result: Callable[[RunResult], object] | None = None,
) -> Comparison:
    """`compare("spiral", {"activation": ["relu", "tanh"]}, seeds=10).verdict()`"""
    comparison = plan_comparison(
        design,
        vary,
        seeds=seeds,
        folds=folds,
        consecutive=consecutive,
        rank_by=rank_by,
        random=random,
        keep_dropout=keep_dropout,
    )
    return comparison.run(executor, on_result)


def cross_validate(
    design: Design,
    folds: int = 5,
    *,
    consecutive: bool = False,
    rank_by: RankBy | None = None,
    start: Network | None = None,
    executor: Executor | None = None,
    on_result: Callable[[RunResult], object] | None = None,
) -> Comparison:
    """`cross_validate("iris").standing().score.mean`"""
    comparison = plan_comparison(
        design, folds=folds, consecutive=consecutive, rank_by=rank_by, start=start
    )
    return comparison.run(executor, on_result)
