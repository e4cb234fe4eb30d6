"""The lesson's side panel: one step's text, question, goal and hint, and the way on."""

import html
import re

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QWidget

from mlpstudio_app.lessons.session import Session
from mlpstudio_app.theme import font, theme
from mlpstudio_app.widgets.boxes import column, holding, row, scrolling
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.text import ElidedLabel, label, tip


class Prose(QLabel):
    """A teacher's text. Words between double stars are bold, and nothing else is markup."""

    def __init__(self, name: str = "prose") -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.setObjectName(name)
        self.setMinimumWidth(40)  # one long word must not widen the panel
        self.words = ""
        self.hide()

    def say(self, words: str) -> None:
        if words != self.words:
            self.words = words
            lines = filter(str.strip, html.escape(words).splitlines())
            bold = (re.sub(r"\*\*([^*]+)\*\*", r"<b>\1</b>", line) for line in lines)
            self.setText(
                "".join(
                    f"<p style='margin:{6 * bool(at)}px 0 0 0'>{line}</p>"
                    for at, line in enumerate(bold)
                )
            )
            self.setVisible(bool(words))


class Answer(Button):
    """A button whose text wraps."""

    def __init__(self, text: str) -> None:
        super().__init__("", "Choose this as your answer.")
        self.setAccessibleName(text)
        self.setObjectName("answer")
        self.setCheckable(True)
        self.caption = label(text, wrap=True)
        self.caption.setMinimumWidth(40)
        self._row = row(self.caption)
        self._row.setContentsMargins(9, 4, 6, 4)
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return self._row.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._row.minimumSize()


class LessonPanel(QFrame):
    moved = Signal(int)  # steps forward or back
    reset_wanted = Signal()
    left = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self.setAccessibleName("Lesson")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self._session: Session | None = None
        self.lesson_title, self.place = ElidedLabel("small"), label(look="small")
        self.leave = Button("Leave the lesson", "Leave, and unlock everything.", "quiet", "remove")
        self.title = label(wrap=True)
        self.title.setObjectName("stepTitle")
        self.title.setMinimumWidth(40)
        self.text, self.question = Prose(), Prose()
        self.outcome, self.hint_text = Prose("outcome"), Prose("hint")
        self.goal, self.note = Prose("goal"), label(look="warning", wrap=True)
        self.tally = label(look="muted", wrap=True)
        self.choices: list[Answer] = []
        self._choices = column(spacing=3)
        body = column(
            self.title, self.text, self.question, self._choices, self.outcome, self.hint_text, 1
        )
        body.setContentsMargins(0, 0, 3, 0)
        self.body = scrolling(holding(body))
        self.body.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.body.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.body.setAccessibleName("Text of the step")
        self.back = Button("Back", "Go to the step before (Page Up).")
        self.hint = Button("Hint", "Show or hide a hint.", "link")
        self.hint.setCheckable(True)
        self.reset = Button("Reset step", "Set this step up afresh; Undo takes that back.", "link")
        self.next = Button("Next", "Go to the next step (Page Down).", "primary")
        header = row((self.lesson_title, 1), self.place, self.leave)
        footer = row(self.back, 1, self.hint, self.reset, 1, self.next, spacing=2)
        self.setLayout(column(header, (self.body, 1), self.goal, self.tally, self.note, footer))
        self.setContentsMargins(14, 6, 10, 10)

        self.back.clicked.connect(lambda: self.moved.emit(-1))
        self.next.clicked.connect(self._go_on)
        self.reset.clicked.connect(self.reset_wanted)
        self.leave.clicked.connect(self.left)
        self.hint.toggled.connect(self._show_hint)
        self._fading = QTimer(self, singleShot=True, interval=6000)
        self._fading.timeout.connect(self.note.hide)
        theme.changed.connect(self._dress)
        self._dress()

    def follow(self, session: Session) -> None:
        self._session = session
        session.stepped.connect(self._show_step)
        session.updated.connect(self._show_standing)
        session.refused.connect(self.remark)
        self._show_step()

    def wanted_height(self) -> int:
        """With this much, nothing needs scrolling."""
        content = self.body.widget()
        assert content is not None
        return self.height() - self.body.height() + content.heightForWidth(self.body.width())

    def remark(self, text: str) -> None:
        self.note.setText(text)
        self.note.show()
        self._fading.start()

    def _dress(self) -> None:
        colours, done = theme.colours, theme.colours.of_class(2)
        size = font(13 if theme.presenting else 14).pixelSize()
        self.setStyleSheet(f"""
            #lesson {{ background: {colours.card}; border: solid {colours.line};
                border-width: 0 1px 1px 0; }}
            #stepTitle {{ font-size: {font(17).pixelSize()}px; font-weight: 600; }}
            #prose, #goal, #hint, #outcome, #answer QLabel {{ font-size: {size}px; }}
            #goal, #hint, #outcome {{ background: {colours.field}; border-radius: 6px;
                padding: 5px 4px; border: 2px solid transparent; }}
            #goal {{ background: {colours.accent_soft}; }}
            #goal[met="true"] {{ background: {colours.card}; border-color: {done}; }}
            #answer {{ padding: 0; }}
            #answer:checked {{ background: {colours.accent_soft}; border-color: {colours.accent}; }}
        """)

    def _go_on(self) -> None:
        assert self._session is not None
        last = self._session.index == len(self._session.lesson.steps) - 1
        self.left.emit() if last else self.moved.emit(1)

    def _show_step(self) -> None:
        assert self._session is not None
        lesson, index, step = self._session.lesson, self._session.index, self._session.step
        self.lesson_title.setText(lesson.title)
        self.lesson_title.setToolTip(tip(lesson.title))
        self.place.setText(f"{index + 1} of {len(lesson.steps)}")
        self.title.setText(step.title)
        self.text.say(step.text)
        self.question.say(f"**{step.question.text.replace('**', '')}**" if step.question else "")
        for button in self.choices:
            button.hide()
            button.deleteLater()
        self.choices = [Answer(each) for each in (step.question.choices if step.question else ())]
        before: QWidget = self.body
        for button in self.choices:
            self._choices.addWidget(button)
            button.clicked.connect(self._answer)
            QWidget.setTabOrder(before, button)
            before = button
        self.back.setEnabled(index > 0)
        self.next.setText("Finish" if index == len(lesson.steps) - 1 else "Next")
        self.next.setAccessibleName(self.next.text())
        self.hint.setChecked(False)
        self.hint.setVisible(bool(step.hint))
        self.note.hide()
        self.outcome.say("")
        self._show_standing(scroll=False)
        self.body.verticalScrollBar().setValue(0)

    def _answer(self) -> None:
        button = self.sender()
        assert self._session is not None and isinstance(button, Answer)
        if self._session.index not in self._session.revealed:
            self._session.answer(self.choices.index(button))
        self._show_standing()

    def _show_hint(self, shown: bool) -> None:
        assert self._session is not None
        self.hint_text.say(self._session.step.hint if shown else "")
        if shown:
            self._scroll_to_the_end()

    def _scroll_to_the_end(self) -> None:
        bar = self.body.verticalScrollBar()
        QTimer.singleShot(30, self, lambda: bar.setValue(bar.maximum()))  # once it is laid out

    def _show_standing(self, scroll: bool = True) -> None:
        session = self._session
        assert session is not None
        chosen, revealed = session.answers.get(session.index), session.index in session.revealed
        for at, button in enumerate(self.choices):
            button.setChecked(at == chosen)
            button.setVisible(not revealed or at == chosen)
        outcome = _outcome(session)
        if outcome and outcome != self.outcome.words and scroll:
            self._scroll_to_the_end()
        self.outcome.say(outcome)
        self.goal.say(_standing(session))
        goals = len(session.lesson.goals)
        self.tally.setVisible(goals > 0 and session.index == len(session.lesson.steps) - 1)
        self.tally.setText(
            f"Goals met: {len(session.attempts)} of {goals}. File › Save keeps them, to hand in."
        )
        if self.goal.property("met") != (met := session.index in session.attempts):
            self.goal.setProperty("met", met)
            self.goal.style().polish(self.goal)


def _outcome(session: Session) -> str:
    question, chosen = session.step.question, session.answers.get(session.index)
    if question is None or chosen is None:
        return ""
    if session.index not in session.revealed:
        return "Now press **Space** and see."
    if chosen + 1 == question.answer:
        return f"**Right.**\n{question.explanation}"
    right = question.choices[question.answer - 1].rstrip(".")
    return f"**The answer: {right}.**\n{question.explanation}"


def _standing(session: Session) -> str:
    goal, verdict = session.step.goal, session.verdict
    if goal is None or verdict is None:
        return ""
    sentence = goal.sentence(session.document.model.dataset.classifies)
    heading = "✓ Goal met:" if session.index in session.attempts else "Goal:"
    return f"**{heading}** {sentence}.\nNow: {verdict.detail}"
