"""The line that names what is going wrong, with the evidence and a fix."""

import time
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from mlpstudio_app.state.document import Document
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import Popup, column, row
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.text import label, tip

if TYPE_CHECKING:
    from mlpstudio.analysis.diagnosis import Finding

REST_SECONDS = 1.0  # between two looks at a running network
TIME_SHARE = 0.01  # the most of a run's time that looking may take
FIX_LETTERS = 46
SEE_THE_FIX = "See the fix…"


class DiagnosisLine(QWidget):
    """It judges the whole run, wherever the cursor is. With no fault to name it shows `hint`."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._background = document, document.background()
        self.findings: list[Finding] = []
        self._hint, self._fixes = "", True
        self._run: object = None
        self._judged: object = None
        self._next_look = 0.0
        self.title = Button("Diagnosis", "Read the whole diagnosis.", "link")
        self.evidence = label(look="muted", wrap=True)
        self.fix = Button("Fix", "Make this change; Undo takes it back.", "link")
        self.setLayout(row(self.title, (self.evidence, 1), self.fix))
        self.title.clicked.connect(self._explain)
        self.fix.clicked.connect(self._fix_or_explain)
        document.player.frame_ready.connect(self._follow)
        theme.changed.connect(self._restyle)
        self._restyle()
        self._follow()

    @property
    def busy(self) -> bool:
        return self._background.busy

    def text(self) -> str:
        return " ".join(map(str, self.findings))

    def show_hint(self, hint: str) -> None:
        if hint != self._hint:
            self._hint = hint
            self._show(self.findings)

    def offer_fixes(self, offered: bool) -> None:
        self._fixes = offered
        self._show(self.findings)

    def _restyle(self) -> None:
        colours = theme.colours
        self.title.setStyleSheet(
            f"QPushButton {{ color: {colours.warning}; background: {colours.warning_soft}; "
            "font-weight: 600; padding: 2px 7px; }"
        )
        self._show(self.findings)

    def _follow(self) -> None:
        frame, now = self._document.player.frame, time.perf_counter()
        model, training = frame.model, frame.playing and not frame.rewound
        run, state = (model, model.project), (frame.end, frame.stop, frame.marks)
        if run != self._run:  # the old fix must not be offered for new settings
            self._run, self._judged, self._next_look = run, None, now + REST_SECONDS
            self._background.cancel()
            self._show([])
        if state == self._judged or (training and (self.busy or now < self._next_look)):
            return
        self._judged = state
        if frame.end == 0 and frame.stop is None:
            self._background.cancel()
            self._show([])
            return

        def look(_: object) -> tuple[list["Finding"], float]:
            from mlpstudio.analysis.diagnosis import diagnose

            started = time.thread_time()
            return diagnose(model), time.thread_time() - started

        self._background.start(look, self._take)

    def _take(self, outcome: tuple[list["Finding"], float]) -> None:
        findings, cost = outcome
        self._next_look = time.perf_counter() + max(REST_SECONDS, cost / TIME_SHARE)
        if findings != self.findings:
            self._show(findings)

    def _show(self, findings: list["Finding"]) -> None:
        self.findings = findings
        self.title.setVisible(bool(findings))
        self.fix.setVisible(bool(findings) and self._fixes)
        self.evidence.setText(findings[0].evidence if findings else self._hint)
        if findings:
            first, more = findings[0], len(findings) - 1
            self.title.setText(first.title + f" (+{more})" * (more > 0))
            words = first.fix.removesuffix(".").removesuffix(", then start again")
            self.fix.setText(words if len(words) <= FIX_LETTERS / theme.zoom**2 else SEE_THE_FIX)
            self.fix.setToolTip(tip(first.fix, "Undo takes it back."))

    def _fix_or_explain(self) -> None:
        """A change that is too long to spell out here is read before it is made."""
        self._explain() if self.fix.text() == SEE_THE_FIX else self._apply(self.findings[0])

    def _explain(self) -> None:
        popup, parts = Popup(self), column(margin=12)
        for finding in self.findings:
            parts.addWidget(label(finding.title, "title"))
            parts.addWidget(label(finding.evidence, wrap=True))
            if self._fixes:
                button = Button("Apply this fix", "Undo takes it back.", "primary")
                button.clicked.connect(popup.close)
                button.clicked.connect(partial(self._apply, finding))
                parts.addWidget(label(finding.fix, "muted", wrap=True))
                parts.addLayout(row(1, button))
        popup.setLayout(parts)
        popup.setFixedWidth(round(420 * theme.zoom))
        popup.setFixedHeight(parts.totalHeightForWidth(popup.width()))
        popup.open_at(self.mapToGlobal(QPoint(0, -popup.height() - 6)))

    def _apply(self, finding: "Finding", _checked: bool = False) -> None:
        document, text = self._document, f"Fix: {finding.title}"

        def apply() -> None:
            if finding.restart:
                document.replace(text, partial(finding.applied_to, document.model))
            else:
                document.edit(text, finding.changes)
            if finding.key == "overfitting":
                document.player.seek(document.player.frame.best_epoch)

        attempt(self, apply)
