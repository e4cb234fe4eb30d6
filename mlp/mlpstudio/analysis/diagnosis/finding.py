"""One fault of a run: the evidence for it, and a fix."""

from dataclasses import dataclass
from typing import Any

from mlpstudio.analysis.diagnosis.remedies import Remedy
from mlpstudio.analysis.diagnosis.symptoms import Symptoms
from mlpstudio.model import Model
from mlpstudio.presets import revise


@dataclass(frozen=True)
class Finding:
    key: str
    title: str
    evidence: str
    fix: str
    changes: dict[str, Any]  # for `presets.revise`
    restart: bool  # the weights are spoilt, so start afresh even if the run could continue

    def applied_to(self, model: Model) -> Model:
        """The model to train next: `model` itself under the new settings, or a fresh one."""
        project = revise(model.project, self.changes)
        random = "network.initializer.kind" in self.changes
        return model.restarted(project, random=random) if self.restart else model.under(project)

    def __str__(self) -> str:
        return f"{self.title}. {self.evidence} {self.fix}"


def finding(
    key: str, title: str, evidence: str, fix: list[Remedy], restart: bool = True
) -> Finding:
    *others, last = (remedy.words for remedy in fix)
    words = f"{', '.join(others)} and {last}" if others else last
    changes = {path: value for remedy in fix for path, value in remedy.changes.items()}
    words = words[0].upper() + words[1:] + (", then start again." if restart else ".")
    return Finding(key, title, evidence, words, changes, restart)


def stuck(run: Symptoms) -> str:
    return (
        f"After {run.epoch:,} epochs the loss is {run.losses[-1]:.3g}, and guessing gives "
        f"{run.guessing_loss:.3g}."
    )
