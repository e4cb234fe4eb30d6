"""Plays a lesson in the window. The panel sits above what is left of the designer."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from mlpstudio.errors import StudioError
from mlpstudio.lessons import ATTACHMENT
from mlpstudio.lessons.controls import named_by
from mlpstudio.lessons.judging import resumed
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.lesson_file import decode, encode
from mlpstudio.lessons.progress import Progress
from mlpstudio.lessons.step import Step
from mlpstudio.model import Model
from mlpstudio_app.designer.restriction import Restriction
from mlpstudio_app.lessons.host import Host
from mlpstudio_app.lessons.panel import LessonPanel
from mlpstudio_app.lessons.session import EarlierRun, Session
from mlpstudio_app.lessons.student import TO_BEGIN, TO_HAND_IN, NameDialog
from mlpstudio_app.state.jobs import run_job
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.messages import Answer, attempt, message_box
from mlpstudio_app.workspace import Workspace

DESIGNER_SHARE = 0.45  # of the height; it gets more only if the text leaves more
NO_LIMIT = 2**24 - 1


class Classroom(QObject):
    changed = Signal()  # a lesson began, moved on or ended

    def __init__(self, host: Host) -> None:
        super().__init__(window := host.window)
        self._host, self._document, self._designer = host, host.document, host.designer
        self.session: Session | None = None
        self._runs: dict[range, EarlierRun] = {}  # they outlast the session, for a return
        self.panel = LessonPanel()
        self._last_name = ""  # never stored, as the computer may be shared
        host.sidebar.insertWidget(0, self.panel, 1)
        host.sidebar.addWidget(self.panel.footer)
        for watched in host.sidebar.parentWidget(), host.designer.widget():
            assert watched is not None
            watched.installEventFilter(self)
        self.panel.moved.connect(lambda steps: attempt(window, lambda: self.move(steps)))
        self.panel.reset_wanted.connect(lambda: attempt(window, self.reset))
        self.panel.hand_in_wanted.connect(lambda: attempt(window, self.hand_in))
        self.panel.left.connect(self.leave)
        theme.changed.connect(self._follow_the_theme)
        host.document.may_drop_the_rest = self._drop_earlier_runs
        host.document.shows_lesson_data = lambda: bool(
            self.session and not self.session.has_own_rows
        )

    @property
    def lesson(self) -> Lesson | None:
        return self.session.lesson if self.session else None

    def start(self, lesson: Lesson, step: int = 0, kept: bool = False, named: bool = True) -> bool:
        """False if the user would rather keep the open work, unless that is `kept` elsewhere.
        A teacher's preview is not `named`."""
        only_shown = self.session and not self.session.holds_own_work
        if not (kept or only_shown or self._document.may_discard()):
            return False
        student = ""
        if lesson.seed_by_name and named and not (student := self._ask_name(TO_BEGIN, "Cancel")):
            return False
        file, model = run_job(
            "Opening the lesson…", lambda _: (encode(lesson), lesson.stage(step, student).start())
        )
        if not self._drop_earlier_runs():
            return False
        self._begin(lesson, Progress(file, step, student=student), model)
        self._document.count_as_saved()  # there is nothing to lose yet
        return True

    def _drop_earlier_runs(self) -> bool:
        """False if the user would rather keep what only they hold."""
        if unsaved := [steps.start + 1 for steps, run in self._runs.items() if run.unsaved_extras]:
            question = (
                f"The pins, comparisons or data at step {', '.join(map(str, sorted(unsaved)))} of "
                "the lesson are not saved. A file holds only those of the step on show. To keep "
                "them, go back there and save."
            )
            box = message_box(self._host.window, question, Answer.Discard | Answer.Cancel)
            box.setDefaultButton(Answer.Cancel)
            if box.exec() != Answer.Discard:
                return False
        self._runs.clear()
        return True

    def follow_the_file(self) -> None:
        """A network file that was saved during a lesson carries on with it."""
        if self.session and self.session.replaced_by_a_file:
            self.leave()
        progress = None if self.session or self._document.undo_stack.count() else self._recorded()
        if progress and progress.step is not None:
            self._carry_on(progress)

    def come_back(self) -> None:
        """To the lesson that was left."""
        if not self.session and (progress := self._recorded()):
            self._carry_on(progress)

    def _recorded(self) -> Progress | None:
        record = self._document.file_state.attachments.get(ATTACHMENT)
        return Progress.of(record) if record else None

    def _carry_on(self, progress: Progress) -> None:
        lesson = run_job("Opening the lesson…", lambda _: decode(progress.lesson, "Its lesson"))
        step = min(
            progress.left_at if progress.step is None else progress.step, len(lesson.steps) - 1
        )
        stage, model = lesson.stage(step, progress.student), None
        with self._document.player.parked() as on_show:
            unfit = stage.lock_broken_by(on_show)
        if unfit and progress.step is not None:
            raise StudioError("This network no longer fits its lesson, so it opens without it.")
        if unfit:
            if not self._document.may_discard():
                return
            progress = self._recorded() or progress  # saving may have asked for the name
            left = progress.left_behind.get(stage.steps.start)
            model = run_job("Opening the lesson…", lambda _: resumed(stage, left))
        with self._document.looking_around():
            self._begin(lesson, replace(progress, step=step), model)

    def hand_in(self) -> None:
        assert self.session is not None
        if not (self.session.lesson.seed_by_name and self.session.progress.student):
            if not (name := self._ask_name(TO_HAND_IN, "Cancel")):
                return
            self._sign(self.session.progress, name)
        self._host.save_as()

    def hand_in_name(self) -> str | None:
        """For the file, if the open work holds any of a lesson. It asks whose work that is."""
        progress = self.session.progress if self.session else self._recorded()
        if progress is None:
            return None
        student = progress.student
        if not student and (progress.attempts or progress.responses):
            self._sign(progress, student := self._ask_name(TO_HAND_IN, "Skip"))
        return f"{student} - {progress.titles[0]}" if student else None

    def _ask_name(self, why: str, otherwise: str) -> str:
        known = (self.session and self.session.progress.student) or self._last_name
        name = NameDialog(self._host.window, known, why, otherwise).ask()
        self._last_name = name or self._last_name
        return name

    def _sign(self, progress: Progress, student: str) -> None:
        if self.session:
            self.session.keep(student=student)
        else:
            self._document.attach(ATTACHMENT, replace(progress, student=student).attachment())

    def move(self, steps: int) -> None:
        if self.session is None:
            return
        if self.panel.finished and steps < 0:
            self.panel.show_step()
        elif self.session.index + steps == len(self.session.lesson.steps):
            self.panel.show_step(finished=True)
        else:
            self.session.go(self.session.index + steps)
        self._share_the_height()

    def reset(self) -> None:
        if self.session:
            self.session.reset()

    def leave(self) -> None:
        if self.session is None:
            return
        session, self.session = self.session, None
        with self._document.looking_around():
            session.end()
        self._restrict(None, by_hand=False)
        self.panel.hide()
        self.panel.footer.hide()
        self._designer.setMinimumHeight(0)
        self._designer.setMaximumHeight(NO_LIMIT)
        self.changed.emit()

    def _begin(self, lesson: Lesson, progress: Progress, model: Model | None) -> None:
        """Without a model, the one on show is the step's."""
        if model:
            self.leave()
            self._document.replace("Start lesson", lambda: model, new_work=True)
        self._document.undo_stack.clear()
        self.session = Session(self._document, lesson, progress, self._runs)
        self.panel.follow(self.session)
        self.panel.show()
        self.panel.footer.show()
        self._fit_the_designer()
        self.session.stepped.connect(self._show_step)
        self._show_step()

    def _show_step(self) -> None:
        assert self.session is not None
        step, stage = self.session.step, self.session.stage
        if popup := QApplication.activePopupWidget():
            popup.close()
        if not self.panel.isAncestorOf(self._host.window.focusWidget() or self._host.window):
            self._host.window.setFocus()
        self._restrict(Restriction(stage.unlocked, named_by(step.highlight)), stage.setup.by_hand)
        self._share_the_height()
        QTimer.singleShot(30, self, self._scroll_to_the_highlight)  # once it is laid out
        self.changed.emit()
        try:
            _show_view(self._host.tabs.turn_to(step.tab), step)
        except StudioError as error:
            self.panel.remark(f"Step {self.session.index + 1}, view: {error}")

    def _restrict(self, restriction: Restriction | None, by_hand: bool) -> None:
        self._designer.restrict(restriction)
        self._host.transport.lock_training(by_hand)
        self._host.transport.offer_fixes(restriction is None)  # locked, or else the step's answer

    def _follow_the_theme(self) -> None:
        QTimer.singleShot(0, self, self._fit_the_designer)  # once presenting has folded it

    def _fit_the_designer(self) -> None:
        """Under the panel it costs the tabs no room, and a step may need it, so it is unfolded."""
        for part in self.panel, self.panel.footer:
            part.setFixedWidth(self._designer.maximumWidth())
        if self.session:
            self._host.unfold_designer()

    def _scroll_to_the_highlight(self) -> None:
        self._share_the_height()
        self._designer.scroll_to_the_ring()

    def _share_the_height(self) -> None:
        content = self._designer.widget()
        if self.session and content:
            wanted = max(content.sizeHint().height(), content.heightForWidth(content.width()))
            height = self._host.sidebar.geometry().height() - self.panel.footer.sizeHint().height()
            room = max(
                round(DESIGNER_SHARE * height), height - max(self.panel.wanted_height(), 260)
            )
            self._designer.setFixedHeight(min(wanted + 2, room))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._share_the_height()
        return False


def _show_view(tab: Workspace, step: Step) -> None:
    try:
        if step.view:
            tab.set_up(step.view)
    except StudioError:
        raise
    except (TypeError, ValueError, LookupError, OverflowError):  # any JSON can come this far
        raise StudioError(f"The {step.tab} tab cannot use one of its values.") from None
