"""The lesson's side panel: one step's text, question, goal and hint, and the way on."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy

from mlpstudio_app.lessons.prose import Prose, type_size
from mlpstudio_app.lessons.question_view import QuestionView
from mlpstudio_app.lessons.session import Session
from mlpstudio_app.theme import theme, zoomed
from mlpstudio_app.widgets.boxes import column, holding, row, scrolling
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.text import ElidedLabel, label, tip

MOST_LISTED = 8


class LessonPanel(QFrame):
    """A click too many must not land on one of the designer's buttons. So the `footer` goes under
    the designer, where it never moves, and the page after the last step is left at the top."""

    moved = Signal(int)  # steps forward or back
    reset_wanted = Signal()
    hand_in_wanted = Signal()
    left = Signal()
    _session: Session

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self.setAccessibleName("Lesson")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.finished = False
        self.lesson_title, self.place = ElidedLabel("small"), label(look="small")
        about = "Leave, and unlock everything."
        self.leave = Button("Leave the lesson", about, "quiet", "remove")
        self.leave_at_end = Button("Leave the lesson", about, "link")
        self.title = label(wrap=True)
        self.title.setObjectName("stepTitle")
        self.title.setMinimumWidth(40)
        self.text, self.question, self.hint_text = Prose(), QuestionView(), Prose("hint")
        self.goal, self.note = Prose("goal"), label(look="warning", wrap=True)
        about = "Save one file with your name, goals and answers."
        self.hand_in = Button("Save to hand in…", about, "primary")
        body = column(self.title, self.text, self.question, self.hint_text, self.hand_in, 1)
        body.setContentsMargins(0, 0, 3, 0)
        self.body = scrolling(holding(body))
        self.body.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Its own wish would count as the panel's least height, and push the designer out of sight.
        self.body.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.body.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.body.setAccessibleName("Text of the step")
        self.back = Button("Previous", "Go to the step before (Page Up).")
        self.hint = Button("Hint", "Show or hide a hint.", "link")
        self.hint.setCheckable(True)
        self.reset = Button("Reset step", "Set this step up afresh; Undo takes that back.", "link")
        self.next = Button("Continue", "Go to the next step (Page Down).", "primary")
        header = row((self.lesson_title, 1), self.place, self.leave, self.leave_at_end)
        self.footer = QFrame()
        self.footer.setObjectName("lesson")
        self.footer.hide()
        self.footer.setLayout(row(self.back, 1, self.hint, self.reset, 1, self.next, spacing=0))
        self.footer.setContentsMargins(14, 8, 10, 8)
        self.setLayout(column(header, (self.body, 1), self.goal, self.note))
        self.setContentsMargins(14, 6, 10, 10)

        self.back.clicked.connect(lambda: self.moved.emit(-1))
        self.next.clicked.connect(lambda: self.moved.emit(1))
        self.reset.clicked.connect(self.reset_wanted)
        self.hand_in.clicked.connect(self.hand_in_wanted)
        self.leave.clicked.connect(self.left)
        self.leave_at_end.clicked.connect(self.left)
        self.hint.toggled.connect(self._show_hint)
        self.question.told.connect(self._scroll_to_the_end)
        self.question.refused.connect(self.remark)
        self._fading = QTimer(self, singleShot=True, interval=6000)
        self._fading.timeout.connect(self.note.hide)
        theme.changed.connect(self._dress)
        self.hide()
        self._dress()

    def follow(self, session: Session) -> None:
        self._session = session
        self.question.follow(session)
        session.stepped.connect(self.show_step)
        session.updated.connect(self._show_standing)
        session.refused.connect(self.remark)
        self.show_step()

    def wanted_height(self) -> int:
        """With this much, nothing needs scrolling."""
        content = self.body.widget()
        assert content is not None
        return self.height() - self.body.height() + content.heightForWidth(self.body.width())

    def remark(self, text: str) -> None:
        self.note.setText(text)
        self.note.show()
        self._fading.start()

    def show_step(self, finished: bool = False) -> None:
        lesson, index, step = self._session.lesson, self._session.index, self._session.step
        self.finished = finished
        self.lesson_title.setText(lesson.title)
        self.lesson_title.setToolTip(tip(lesson.title))
        self.place.setText(f"{index + 1} of {len(lesson.steps)}")
        self.title.setText("End of the lesson" if finished else step.title)
        self.question.show_step()
        for part in self.place, self.leave, self.reset, self.next:
            part.setVisible(not finished)
        self.leave_at_end.setVisible(finished)
        if finished:
            self.question.hide()
        self.back.setEnabled(index > 0 or finished)
        self.next.setText("Finish" if index == len(lesson.steps) - 1 else "Continue")
        self.next.setAccessibleName(self.next.text())
        self.hint.setChecked(False)
        self.note.hide()
        self._show_standing()
        QTimer.singleShot(40, self, lambda: self.body.verticalScrollBar().setValue(0))

    def _show_standing(self) -> None:
        session, for_a_student = self._session, not theme.presenting
        markable = bool(session.lesson.goals or session.lesson.questions)
        self.hand_in.setVisible(self.finished and markable and for_a_student)
        self.hint.setVisible(bool(session.step.hint) and not self.finished and for_a_student)
        if self.finished:
            shown = session.lesson.about + "\nTo hand in, first press **Escape**." * markable
            self.text.say(_tally(session) if markable and for_a_student else shown)
        else:
            self.text.say(session.step.text)
            self.question.show_standing()
        self.goal.say("" if self.finished else _standing(session))
        if self.goal.property("met") != (met := session.index in session.progress.attempts):
            self.goal.setProperty("met", met)
            self.goal.style().polish(self.goal)

    def _dress(self) -> None:
        colours, done = theme.colours, theme.colours.of_class(2)
        self.setStyleSheet(f"""
            #lesson {{ background: {colours.card}; border: solid {colours.line};
                border-width: 0 1px 1px 0; }}
            #stepTitle {{ font-size: {zoomed(17)}px; font-weight: 600; }}
            #prose, #goal, #hint, #outcome {{ font-size: {type_size()}px; }}
            #goal, #hint, #outcome {{ background: {colours.field}; border-radius: 6px;
                padding: 5px 4px; border: 2px solid transparent; }}
            #goal {{ background: {colours.accent_soft}; }}
            #goal[met="true"] {{ background: {colours.card}; border-color: {done}; }}
            #answer {{ padding: 0; }}
            #answer:checked {{ background: {colours.accent_soft}; border-color: {colours.accent}; }}
            QLineEdit, QPlainTextEdit {{ background: {colours.field}; border-radius: 6px;
                border: 1px solid {colours.line}; padding: 3px; }}
            QLineEdit:disabled {{ color: {colours.muted}; }}
            QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {colours.accent}; }}
        """)
        self.footer.setStyleSheet(self.styleSheet() + "#lesson { border-width: 1px 1px 0 0; }")
        if not self.isHidden():
            self.hint.setChecked(False)
            self._show_standing()

    def _show_hint(self, shown: bool) -> None:
        self.hint_text.say(self._session.step.hint if shown else "")
        if shown:
            self._scroll_to_the_end()

    def _scroll_to_the_end(self) -> None:
        bar = self.body.verticalScrollBar()
        QTimer.singleShot(30, self, lambda: bar.setValue(bar.maximum()))  # once it is laid out


def _standing(session: Session) -> str:
    goal, verdict = session.step.goal, session.verdict
    if goal is None or verdict is None:
        return ""
    sentence = goal.sentence(session.document.model.metric)
    heading = "✓ Goal met:" if session.index in session.progress.attempts else "Goal:"
    return f"**{heading}** {sentence}.\nNow: {verdict.detail}"


def _tally(session: Session) -> str:
    lines = []
    for what, wanted, done in (
        ("Goals met", session.lesson.goals, session.progress.attempts),
        ("Questions answered", session.lesson.questions, session.progress.responses),
    ):
        missing = [str(index + 1) for index in wanted if index not in done]
        steps = ", ".join(missing[:MOST_LISTED] + ["…"] * (len(missing) > MOST_LISTED))
        still = f" Still open: step{'s' * (len(missing) > 1)} {steps}." * bool(missing)
        if wanted:
            lines.append(f"**{what}: {len(wanted) - len(missing)} of {len(wanted)}.**{still}")
    return "\n".join(lines)
