"""Puts the report together. All text passes through `_tag`, which escapes it."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

import numpy as np

from mlpstudio import __version__
from mlpstudio.analysis.diagnosis import diagnose
from mlpstudio.analysis.measures import Rows
from mlpstudio.files.guard import Guard
from mlpstudio.files.report.facts import data_facts, design_facts, score_notes, score_tables
from mlpstudio.files.report.subject import Figure, Reproduction, Subject


def write_report(
    path: Path, subject: Subject, figures: Sequence[Figure], reproduction: Reproduction
) -> None:
    model = subject.shown
    with np.errstate(all="ignore"):
        tables = score_tables(model)
    page = Template((files(__package__) / "template.html").read_text(encoding="utf-8")).substitute(
        name=escape(subject.name),
        standing=_tag("p", _standing(subject)),
        data=_table(data_facts(model)),
        design=_table(design_facts(model)),
        score_notes=_tag("p", score_notes(model)),
        scores="".join(
            f"<section>{_tag('h3', title)}{_table(rows, header=True)}</section>\n"
            for title, rows in tables.items()
        ),
        findings=_findings(subject),
        reproduction=_reproduction(reproduction),
        version=__version__,
        **{
            kind: "".join(_image(each) for each in figures if each.kind == kind)
            for kind in ("network", "answers", "loss")
        },
    )
    with Guard(model.dataset.schema).writing(path) as file:
        file.write(page.encode(errors="replace"))


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _table(rows: Rows, header: bool = False) -> str:
    lines = (
        _tag("th", first)
        + "".join(_tag("th" if header and not at else "td", cell) for cell in rest)
        for at, (first, *rest) in enumerate(rows)
    )
    body = "".join(f"<tr>{line}</tr>\n" for line in lines)
    return f'<table class="{"figures" if header else "facts"}">\n{body}</table>'


def _image(figure: Figure) -> str:
    source = f"data:image/svg+xml;base64,{b64encode(figure.svg).decode()}"
    return f'<img alt="{escape(figure.title)}" src="{source}">\n'


def _standing(subject: Subject) -> str:
    history, epoch = subject.run.history, subject.shown.history.epochs
    if not (subject.run.trainer.epoch or history.stop):
        return "The network is not trained yet."
    ending = history.stop.message if history.stop else f"Trained for {history.epochs:,} epochs."
    best = ", the best" * (epoch == history.best_epoch)
    return f"{ending} The diagram, answers and scores are those of epoch {epoch:,}{best}."


def _findings(subject: Subject) -> str:
    findings = [
        _tag("h3", each.title) + _tag("p", f"{each.evidence} {each.fix}")
        for each in diagnose(subject.run)
    ]
    trainer = subject.run.trainer
    if not findings and (not trainer.epoch or trainer.settings != trainer.progress.settings):
        return _tag("p", "The present settings have not been tried yet.")
    return "".join(findings) or _tag(
        "p",
        "The diagnosis proposes no change. Overfitting shows in the gap between the scores.",
    )


def _reproduction(reproduction: Reproduction) -> str:
    remarks = list(reproduction.remarks)
    if reproduction.exact:
        remarks.append(
            "The command gives the same weights with this version on the same computer. "
            "Another processor may round differently, and training can magnify that."
        )
    words = " ".join(_tag("span", word) for word in reproduction.command.split(" "))  # wrap whole
    return "".join(_tag("p", each) for each in remarks) + f"<pre>{words}</pre>"
