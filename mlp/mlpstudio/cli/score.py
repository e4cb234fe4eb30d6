"""mlp-studio score"""

import json
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

from mlpstudio.analysis.judgement import Judgement, score
from mlpstudio.analysis.measures import (
    BY_CLASS,
    BY_TARGET,
    confusion_table,
    detail_table,
    measure_table,
    measures,
    what_is_averaged,
)
from mlpstudio.analysis.metrics import ClassScores
from mlpstudio.arrays import finite_or_none
from mlpstudio.cli.layout import MAX_PRINTED_CLASSES, aligned
from mlpstudio.cli.parser import Parser
from mlpstudio.cli.reading import add_reading_options, printable, table_from, tell
from mlpstudio.data.pictures.asking import read_for
from mlpstudio.files.network_file import load
from mlpstudio.model import Model
from mlpstudio.plurals import counted


def add_options(parser: Parser) -> None:
    parser.add_argument("network", type=Path, metavar="FILE.mlp", help="a trained network")
    parser.add_argument("data", type=Path, metavar="DATA", help="labelled rows or pictures")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_reading_options(parser)


def run(options: Namespace) -> int:
    model = load(options.network)
    table = table_from(options.data, options, partial(read_for, model.dataset))
    judgement = score(model, table)
    tell(judgement.notes)
    if options.json:
        print(json.dumps(_report(model, judgement), indent=2))
    else:
        print(_in_words(model, judgement, options.data.name))
    return 0


def _finite(figures: dict[str, float]) -> dict[str, Any]:
    return {key: finite_or_none(value) for key, value in figures.items()}


def _report(model: Model, judgement: Judgement) -> dict[str, Any]:
    schema, (scores, linear, trivial) = model.dataset.schema, judgement.rivals
    report = {"rows": len(scores.rows), "metric": model.metric, **_finite(judgement.measures)}
    keys = ("support", *BY_CLASS[:3]) if schema.classes else BY_TARGET
    details = {key: list(map(finite_or_none, getattr(scores, key).tolist())) for key in keys}
    if isinstance(scores, ClassScores):
        two = len(schema.classes) == 2
        report |= {
            "classes": schema.classes,
            "positive": schema.classes[model.positive] if two else None,
            "threshold": float(model.decision.cutoffs[model.positive]) if two else None,
            "confusion": scores.confusion.tolist(),
            "by_class": details,
        }
    else:
        report |= {"targets": schema.targets, "by_target": details}
    baselines = {"linear": _finite(measures(linear)), "trivial": _finite(measures(trivial))}
    return report | {"baselines": baselines, "notes": judgement.notes}


def _in_words(model: Model, judgement: Judgement, name: str) -> str:
    schema, (scores, linear, trivial) = model.dataset.schema, judgement.rivals
    columns = {"network": judgement.measures, "linear": measures(linear)}
    lines = [f"{name}: {counted(len(scores.rows), 'row')}"]
    lines += aligned(measure_table(columns | {"trivial": measures(trivial)}))
    lines += filter(None, [what_is_averaged(schema, model.positive)])
    if schema.classes or (len(schema.targets) > 1 and not model.dataset.reproduces):
        lines += ["", *aligned(detail_table(scores, schema))]
    if isinstance(scores, ClassScores) and len(schema.classes) <= MAX_PRINTED_CLASSES:
        lines += ["", *aligned(confusion_table(scores, schema))]
    return "\n".join(map(printable, lines))
