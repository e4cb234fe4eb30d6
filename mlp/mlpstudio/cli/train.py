"""mlp-studio train"""

import json
import shutil
import sys
from argparse import Namespace
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from mlpstudio.analysis.diagnosis import diagnose
from mlpstudio.analysis.diagnosis.advice import design_notes
from mlpstudio.analysis.measures import measure
from mlpstudio.analysis.metrics import evaluate
from mlpstudio.arrays import Array, finite_or_none
from mlpstudio.cli.design import add_design_options, model_from
from mlpstudio.cli.output import add_output_options, check_output, say_written, tables_named
from mlpstudio.cli.parser import Parser
from mlpstudio.cli.progress import catching_interrupt, progress_bar
from mlpstudio.committee.members import SIZE
from mlpstudio.errors import StudioError
from mlpstudio.files.guard import ChangedOnDisk, Guard, outcome
from mlpstudio.files.network_file import SUFFIX, check_savable, save
from mlpstudio.model import Model
from mlpstudio.scores import score_text
from mlpstudio.training.measuring.evaluator import Result


def add_options(parser: Parser) -> None:
    add_output_options(parser, "FILE.mlp", "save the network")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--summary", action="store_true", help="also print first and last weights")
    parser.add_argument(SIZE.option, metavar="N", help=SIZE.help)
    add_design_options(parser)


def run(options: Namespace) -> int:
    if options.output:
        Guard(inputs=tables_named(options), force=options.force, network=True).check(options.output)
    size = options.committee and SIZE.read(options.committee)
    model = model_from(options)
    if size:
        model.committee = model.committee.resized(size)
    if options.output:
        _check_output(model, options)
    start = model.history.epochs
    total = model.epoch_limit - start if options.epochs is None else options.epochs
    shares = [0.0]  # of a committee's work

    def done() -> float:
        return model.trainer.epoch - start if model.committee.size == 1 else shares[-1] * total

    with (
        catching_interrupt() as interrupted,
        progress_bar("Training", total, done),
    ):
        try:
            model.train(options.epochs, interrupted.is_set, shares.append)
        except MemoryError:
            if options.output and model.history.epochs > start:
                saved = _save(model, options.output, options.force)
                ended = f"There is not enough memory to go on after epoch {model.history.epochs}."
                raise StudioError(f"{ended} {saved}.") from None
            raise
        saved = _save(model, options.output, options.force) if options.output else ""
    report = _report(model)
    print(json.dumps(report, indent=2) if options.json else _in_words(report, model))
    if options.summary:
        print(model.trainer.summary(), file=sys.stderr if options.json else sys.stdout)
    if saved:
        say_written(options, saved)
    return 130 if interrupted.is_set() else 0


def _check_output(model: Model, options: Namespace) -> None:
    path: Path = options.output
    check_output(options, Guard(model.dataset.schema, force=options.force, network=True), SUFFIX)
    needed = check_savable(model)
    if shutil.disk_usage(path.resolve().parent).free < needed:
        raise StudioError(f"Cannot write {path}: its disk has no room for {needed:,} bytes.")


def _save(model: Model, path: Path, force: bool) -> str:
    """Say what was done. If another program has saved the file meanwhile, both runs are kept."""
    done = outcome(path)
    try:
        save(model, path, force=force)
    except ChangedOnDisk:
        names = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
        beside = next(name for name in names if not name.exists())
        save(model, beside)
        return f"Saved {beside}, since {path} changed during training"
    return f"{done} {path}"


def _report(model: Model) -> dict[str, Any]:
    history, summary = model.history, model.trainer.summary()
    scores = {
        name: result and _figures(model, result, getattr(model.split, name))
        for name, result in (model.results()._asdict() | {"test": model.test_result()}).items()
    }
    return {
        "data": model.dataset.schema.name,
        "shape": model.network.shape,
        "parameters": model.network.parameters.size,
        "committee": model.committee.count,
        "epochs": history.epochs,
        "stop_reason": history.stop_reason,
        "message": history.stop and history.stop.message,
        "best_epoch": history.best_epoch,
        "weights": "best" if model.use_best else "last",
        "first_loss": finite_or_none(summary.first_loss),
        "loss_ratio": finite_or_none(summary.loss_ratio),
        **scores,
        "targets": model.dataset.schema.targets,
        "classes": model.dataset.schema.classes,
        "findings": [asdict(finding) for finding in diagnose(model)],
        "notes": [*model.notes, *design_notes(model).values()],
    }


def _figures(model: Model, result: Result, rows: Array) -> dict[str, float | None]:
    figures = {"loss": result.loss, model.metric: result.score}
    if model.metric == "balanced_accuracy":
        figures["accuracy"] = measure(evaluate(model, rows), "accuracy")
    return {name: finite_or_none(value) for name, value in figures.items()}


def _in_words(report: dict[str, Any], model: Model) -> str:
    shape = "-".join(map(str, report["shape"]))
    lines = [f"{report['data']}: a {shape} network with {report['parameters']:,} parameters"]
    lines += [*design_notes(model).values(), report["message"]]  # the data's notes came earlier
    if report["weights"] == "best":
        lines.append(f"Using the best weights, from epoch {report['best_epoch']}.")
    lines += _committee_lines(model)
    for key, title in ("train", "training"), ("validation", "validation"), ("test", "test"):
        if report[key]:
            figures = (_figure(name, value) for name, value in report[key].items())
            lines.append(f"  {title:12}{'   '.join(figures)}")
    lines += ("{title}. {evidence} {fix}".format(**each) for each in report["findings"])
    return "\n".join(filter(None, lines))


def _committee_lines(model: Model) -> list[str]:
    count, size = model.committee.count, model.committee.size
    lines = []
    if count < size:
        lines.append(f"The committee has {count} of its {size} members; train again to finish.")
    if count > 1:
        lines.append(f"That is member 1. The committee of {count} answers, and scores:")
    return lines


def _figure(name: str, value: float | None) -> str:
    text = "undefined" if value is None else score_text(value, name)
    return f"{name.replace('_', ' ')} {text}"
