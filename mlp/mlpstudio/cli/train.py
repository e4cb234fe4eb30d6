"""mlp-studio train"""

import json
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mlpstudio.analysis.advice import design_notes
from mlpstudio.analysis.diagnosis import diagnose
from mlpstudio.arrays import known
from mlpstudio.cli.design import add_design_options, model_from
from mlpstudio.cli.parser import Parser
from mlpstudio.cli.progress import catching_interrupt, progress_bar
from mlpstudio.errors import SettingError
from mlpstudio.files.atomic import check_writable
from mlpstudio.files.network_file import SUFFIX, save
from mlpstudio.model import Model


def add_options(parser: Parser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="FILE.mlp", help="save the network")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--summary", action="store_true", help="also print first and last weights")
    add_design_options(parser)


def run(options: Namespace) -> int:
    if options.output:
        _check_output(options.output)
    model = model_from(options)
    interrupted = _train(model, options.epochs)
    if options.output:
        save(model, options.output)
    report = _report(model)
    print(json.dumps(report, indent=2) if options.json else _in_words(report, model))
    if options.summary:
        print(model.trainer.summary(), file=sys.stderr if options.json else sys.stdout)
    if options.output and not options.json:
        print(f"Saved {options.output}")
    return 130 if interrupted else 0


def _check_output(path: Path) -> None:
    check_writable(path)
    if path.exists() and path.suffix.lower() != SUFFIX:
        raise SettingError("output", f"it would overwrite {path}, which is not a {SUFFIX} file")


def _train(model: Model, epochs: int | None) -> bool:
    """Ctrl+C pauses between batches, so the work so far is still reported and saved."""
    start = model.history.epochs
    total = model.epoch_limit - start if epochs is None else epochs
    with (
        catching_interrupt() as interrupted,
        progress_bar("Training", total, lambda: model.trainer.epoch - start),
    ):
        model.train(epochs, until=interrupted.is_set)
    return interrupted.is_set()


def _report(model: Model) -> dict[str, Any]:
    history, summary = model.history, model.trainer.summary()
    scores = {
        name: result and {"loss": known(result.loss), history.metric: known(result.score)}
        for name, result in (model.results()._asdict() | {"test": model.test_result()}).items()
    }
    return {
        "data": model.dataset.schema.name,
        "shape": model.network.shape,
        "parameters": model.network.parameters.size,
        "epochs": history.epochs,
        "stop_reason": history.stop_reason,
        "message": history.stop and history.stop.message,
        "best_epoch": history.best_epoch,
        "weights": "best" if model.use_best else "last",
        "first_loss": known(summary.first_loss),
        "loss_ratio": known(summary.loss_ratio),
        **scores,
        "targets": model.dataset.schema.targets,
        "classes": model.dataset.schema.classes,
        "findings": [asdict(finding) for finding in diagnose(model)],
        "notes": [*model.notes, *design_notes(model).values()],
    }


def _in_words(report: dict[str, Any], model: Model) -> str:
    shape = "-".join(map(str, report["shape"]))
    lines = [f"{report['data']}: a {shape} network with {report['parameters']:,} parameters"]
    lines += [*design_notes(model).values(), report["message"]]  # the data's notes came earlier
    if report["weights"] == "best":
        lines.append(f"Using the best weights, from epoch {report['best_epoch']}.")
    for key, title in ("train", "training"), ("validation", "validation"), ("test", "test"):
        if report[key]:
            figures = (_figure(name, value) for name, value in report[key].items())
            lines.append(f"  {title:12}{'   '.join(figures)}")
    lines += ("{title}. {evidence} {fix}".format(**each) for each in report["findings"])
    return "\n".join(lines)


def _figure(name: str, value: float | None) -> str:
    if value is None:
        return f"{name} undefined"
    return f"{name} {value:.1%}" if name == "accuracy" else f"{name} {value:.4g}"
