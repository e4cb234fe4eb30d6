"""mlp-studio compare"""

import json
import math
from argparse import Namespace
from typing import Any

from mlpstudio.arrays import finite_or_none
from mlpstudio.cli import comparing
from mlpstudio.cli.layout import aligned
from mlpstudio.cli.parser import Parser
from mlpstudio.comparison import Comparison, plan_comparison
from mlpstudio.comparison.variables import VARIABLES
from mlpstudio.errors import SettingError
from mlpstudio.scores import metric_title, score_text


def add_options(parser: Parser) -> None:
    parser.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="NAME=A,B",
        help=f"values to try, such as hidden=4,8x8; repeat it for a grid ({', '.join(VARIABLES)})",
    )
    parser.add_argument(
        "--random",
        type=int,
        metavar="N",
        help="draw N variants instead; --vary then takes ranges too, such as l2=1e-5..0.1",
    )
    parser.add_argument("--seeds", type=int, metavar="N", help="per variant: 10, or 1 with folds")
    parser.add_argument("--folds", type=int, metavar="K", help="cross-validate every variant")
    comparing.add_shared_options(parser)


def run(options: Namespace) -> int:
    space = _space(options.vary)
    comparison = plan_comparison(
        comparing.design_from(options),
        space,
        seeds=options.seeds,
        folds=options.folds,
        consecutive=options.consecutive,
        rank_by=options.rank_by,
        random=options.random,
        keep_dropout="dropout" in options,
    )
    status = comparing.carry_out(comparison, options)
    print(json.dumps(_report(comparison), indent=2) if options.json else _in_words(comparison))
    return status


def _space(given: list[str]) -> dict[str, str]:
    space = {}
    for text in given:
        name, equals, values = text.partition("=")
        if not equals:
            raise SettingError("vary", f"it should be like hidden=2,4,8, not {text[:40]!r}")
        if name in space:
            raise SettingError("vary", f"{name[:40]} is varied twice")
        space[name] = values
    return space


def _report(comparison: Comparison) -> dict[str, Any]:
    variants = [
        {"label": one.label, "settings": one.settings, **comparing.summary(comparison, one)}
        for one in comparison.standings()
    ]
    for variant, count in zip(variants, comparison.parameter_counts):
        variant["parameters"] = count
    winner = comparison.winner()
    best = winner and winner._asdict() | {"score": finite_or_none(winner.score)}
    return comparing.overview(comparison) | {"variants": variants, "winner": best}


def _in_words(comparison: Comparison) -> str:
    plan, metric, order = comparison.plan, comparison.metric, comparison.ranking()
    ranks = {one.variant: rank for rank, one in enumerate(order)}
    sizes = comparison.parameter_counts
    table: list[list[object]] = [
        [
            "variant",
            metric_title(metric, False),
            "95%",
            "runs",
            "failed",
            *["parameters"] * bool(sizes),
        ]
    ]
    for one in sorted(comparison.standings(), key=lambda one: ranks.get(one.variant, math.inf)):
        mean, margin = one.score
        spread = f"±{score_text(margin, metric)}" if math.isfinite(margin) else ""
        score = score_text(mean, metric) if one.variant in ranks else "none"
        table.append([one.label, score, spread, len(one.runs), one.failures])
        table[-1] += [f"{sizes[one.variant]:,}"] if sizes else []
    repeats = [f"{plan.seeds} seed{'s' * (plan.seeds > 1)}"] + [f"{plan.folds} folds"] * bool(
        plan.folds
    )
    lines = [f"{comparison.rows.dataset.schema.name}: {' on '.join(repeats)}"]
    lines += [*aligned(table), "", comparison.verdict()]
    if winner := comparison.winner():
        lines.append(winner.sentence)
    return "\n".join(lines + comparison.notes())
