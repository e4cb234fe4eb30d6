"""mlp-studio cv"""

import json
from argparse import Namespace
from typing import Any

from mlpstudio.analysis.measures import confusion_table, measures
from mlpstudio.analysis.metrics import ClassScores
from mlpstudio.arrays import finite_or_none
from mlpstudio.cli import comparing
from mlpstudio.cli.layout import MAX_PRINTED_CLASSES, aligned
from mlpstudio.cli.parser import Parser
from mlpstudio.comparison import Comparison, plan_comparison
from mlpstudio.scores import metric_title, score_text


def add_options(parser: Parser) -> None:
    parser.add_argument("--folds", type=int, default=5, metavar="K", help="5 unless given")
    comparing.add_shared_options(parser)


def run(options: Namespace) -> int:
    model = comparing.design_from(options)
    comparison = plan_comparison(
        model,
        seeds=1,
        folds=options.folds,
        consecutive=options.consecutive,
        rank_by=options.rank_by,
    )
    status = comparing.carry_out(comparison, options)
    print(json.dumps(_report(comparison), indent=2) if options.json else _in_words(comparison))
    return status


def _report(comparison: Comparison) -> dict[str, Any]:
    summary, pooled = comparing.summary(comparison, comparison.standing()), comparison.pooled()
    report = comparing.overview(comparison) | {"folds": summary.pop("runs"), **summary}
    report["pooled"] = pooled and {key: finite_or_none(v) for key, v in measures(pooled).items()}
    if isinstance(pooled, ClassScores):
        classes = comparison.rows.dataset.schema.classes
        report["pooled"] |= {"classes": classes, "confusion": pooled.confusion.tolist()}
    return report


def _in_words(comparison: Comparison) -> str:
    dataset, metric, pooled = comparison.rows.dataset, comparison.metric, comparison.pooled()
    table: list[list[object]] = [
        ["fold", metric_title(metric, False), "in training", "loss", "epochs"]
    ]
    for one in comparison.standing().runs:
        scores = [score_text(score, metric) for score in (one.score, one.train_score)]
        figures = [one.outcome, "", ""] if one.failed else [*scores, f"{one.loss:.4g}"]
        table.append([one.run + 1, *figures, one.epochs])
    lines = [f"{dataset.schema.name}: {comparison.plan.folds} folds", *aligned(table)]
    if isinstance(pooled, ClassScores) and len(dataset.class_names) <= MAX_PRINTED_CLASSES:
        lines += ["", *aligned(confusion_table(pooled, dataset.schema))]
    return "\n".join([*lines, "", comparison.verdict(), *comparison.notes()])
