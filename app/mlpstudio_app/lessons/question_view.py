"""A step's question in the panel: choices to press, a number to type or a few sentences."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Signal
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from mlpstudio.errors import StudioError
from mlpstudio.lessons.judging import Answer, judge_answer
from mlpstudio.lessons.progress import MAX_ANSWER, Response
from mlpstudio.lessons.question import Question, number_answered
from mlpstudio.lessons.text import plain
from mlpstudio_app.lessons.prose import Prose, bold
from mlpstudio_app.lessons.session import Session
from mlpstudio_app.state.jobs import run_job
from mlpstudio_app.theme import theme, zoomed
from mlpstudio_app.widgets.boxes import column, holding, row
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.text import describe, label


class ChoiceButton(Button):
    """A button whose text wraps."""

    def __init__(self, text: str) -> None:
        super().__init__("", "Choose this as your answer.")
        self.setAccessibleName(plain(text))
        self.setObjectName("answer")
        self.setCheckable(True)
        self.caption = Prose()
        self._row = row(self.caption)
        self._row.setContentsMargins(9, 4, 6, 4)
        self.setLayout(self._row)
        self.caption.say(text)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return self._row.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._row.minimumSize()


class QuestionView(QWidget):
    """Resetting the step asks again, but only the first answer goes on record."""

    told = Signal()  # there is a new outcome to read
    refused = Signal(str)
    _session: Session

    def __init__(self) -> None:
        super().__init__()
        self.text, self.outcome = Prose(), Prose("outcome")
        self.choices: list[ChoiceButton] = []
        self.number = QLineEdit(maxLength=30, placeholderText="Your number")
        describe(self.number, "Your number", "Such as −0.25, 1e-3 or 95%.")
        self.submit = Button("Answer", "Give this number as your answer.")
        self.essay = QPlainTextEdit(tabChangesFocus=True, placeholderText="Your answer")
        describe(self.essay, "Your answer", "A few sentences, which are kept as you type.")
        self.rule = label(look="small", wrap=True)
        self._choices, self._entry = column(spacing=3), holding(row((self.number, 1), self.submit))
        self.setLayout(
            column(self.text, self._choices, self._entry, self.essay, self.outcome, self.rule)
        )
        self._given: dict[int, Response] = {}  # on show
        self._told: dict[int, Answer] = {}
        self.submit.clicked.connect(self._give_number)
        self.number.returnPressed.connect(self._give_number)
        self.essay.textChanged.connect(self._keep_essay)

    def follow(self, session: Session) -> None:
        self._session, self._given, self._told = session, dict(session.progress.responses), {}
        session.was_reset.connect(self._ask_again)

    def show_step(self) -> None:
        question, index = self._session.step.question, self._session.index
        self.setVisible(question is not None)
        for button in self.choices:
            button.hide()
            button.deleteLater()
        self.choices = [ChoiceButton(each) for each in (question.choices if question else ())]
        before: QWidget = self.essay
        for place, button in enumerate(self.choices):
            self._choices.addWidget(button)
            button.clicked.connect(partial(self._choose, place))
            QWidget.setTabOrder(before, button)
            before = button
        self.text.say(bold(question.text) if question else "")
        kept = self._session.progress.responses.get(index, Response(""))
        with QSignalBlocker(self.essay):
            self.essay.setPlainText(kept.text if question and question.written else "")
        self.number.setText(self._given.get(index, Response("")).text)
        self.outcome.say("")

    def show_standing(self) -> None:
        session, question = self._session, self._session.step.question
        if question is None:
            return
        given, waiting = self._given.get(session.index), self._waiting(question)
        if given and session.index not in self._told and not (waiting and question.choices):
            self._told[session.index] = Answer(given.text)  # frames arrive while it is judged
            job = partial(judge_answer, session.stage, question, given)
            self._told[session.index] = run_job("Checking the answer…", lambda _: job())
        for place, button in enumerate(self.choices):
            button.setChecked(given is not None and place == given.choice)
            button.setVisible(button.isChecked() or session.index not in self._told)
            button.setEnabled(button.isChecked() or given is None)
        self._entry.setVisible(question.kind == "number")
        self._entry.setEnabled(not (given or waiting or session.document.player.playing))
        self.essay.setVisible(question.written and not theme.presenting)
        self.essay.setFixedHeight(zoomed(96))
        self.essay.setEnabled(not waiting or session.index in session.progress.responses)
        self.rule.setText(self._rule(question, given))
        self.rule.setVisible(bool(self.rule.text()) and not theme.presenting)
        told, playing = self._told.get(session.index), session.document.player.playing
        outcome = _outcome(question, given, told, waiting, playing)
        if outcome != self.outcome.words:
            self.outcome.say(outcome)
            if given:
                self.told.emit()

    def _waiting(self, question: Question) -> bool:
        stop = self._session.document.player.frame.stop
        finished = stop is not None and stop.reason != "paused"
        return question.waits_for_the_run and not (finished or self._session.stage.setup.by_hand)

    def _rule(self, question: Question, given: Response | None) -> str:
        first = self._session.progress.responses.get(self._session.index)
        if question.written or (given and given is first):
            return ""
        if first:
            return f"Your first answer stays on record: {plain(first.text)}"
        return "Your first answer counts."

    def _choose(self, place: int, _checked: bool = False) -> None:
        question = self._session.step.question
        assert question is not None
        self._give(Response(question.choices[place], place))

    def _give_number(self) -> None:
        question, text = self._session.step.question, self.number.text().strip()
        assert question is not None
        try:
            number_answered(text)
        except StudioError as error:
            self.refused.emit(str(error))
            return
        self.window().setFocus()  # so that Space plays again
        network = self._session.on_show if question.reads_the_network else None
        self._give(Response(text, network=network))

    def _give(self, response: Response) -> None:
        session = self._session
        self._given.setdefault(session.index, response)
        if session.index not in session.progress.responses:
            session.keep(responses={**session.progress.responses, session.index: response})
        self.show_standing()

    def _keep_essay(self) -> None:
        session, text = self._session, self.essay.toPlainText()
        if len(text) > MAX_ANSWER:
            self.refused.emit(f"An answer holds at most {MAX_ANSWER:,} characters.")
            self.essay.undo()
            return
        others = {
            at: each for at, each in session.progress.responses.items() if at != session.index
        }
        session.keep(responses=others | ({session.index: Response(text)} if text.strip() else {}))

    def _ask_again(self) -> None:
        self._given.pop(self._session.index, None)
        self._told.pop(self._session.index, None)


def _outcome(
    question: Question, given: Response | None, told: Answer | None, waiting: bool, playing: bool
) -> str:
    if question.written or not given:
        asked_later = waiting and not question.choices and not given
        first = (
            "First let the run finish."
            if playing
            else "First press **Space**, and let the run finish."
        )
        return first * asked_later
    if told is None:
        return "Now watch." if playing else "Now press **Space** and see."
    if told.right is None:
        return "Your answer is recorded."
    if told.right:
        exactly = f" It is {told.expected}." * bool(question.number and told.expected != told.text)
        return f"**Right.**{exactly}\n{question.explanation}"
    return bold(f"The answer: {told.expected.rstrip('.')}.") + f"\n{question.explanation}"
