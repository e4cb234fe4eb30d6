"""Plays a lesson in the window. The panel sits above what is left of the designer."""

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from mlpstudio.errors import StudioError
from mlpstudio.lessons import ATTACHMENT
from mlpstudio.lessons.controls import named_by
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.lesson_file import decode, encode
from mlpstudio.lessons.progress import Progress
from mlpstudio.lessons.step import Step
from mlpstudio_app.lessons.host import Host
from mlpstudio_app.lessons.locks import Locks
from mlpstudio_app.lessons.panel import LessonPanel
from mlpstudio_app.lessons.session import Session
from mlpstudio_app.state.jobs import run_job
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.workspace import Workspace

DESIGNER_SHARE = 0.45  # of the height; it gets more only if the text leaves more
NO_LIMIT = 2**24 - 1


class Classroom(QObject):
    changed = Signal()  # a lesson began, moved on or ended

    def __init__(self, host: Host) -> None:
        super().__init__(window := host.window)
        self._host, self._document, self._designer = host, host.document, host.designer
        self.session: Session | None = None
        self.panel, self._locks = LessonPanel(), Locks(host)
        self.panel.hide()
        host.sidebar.insertWidget(0, self.panel, 1)
        for watched in host.sidebar.parentWidget(), host.designer.widget():
            assert watched is not None
            watched.installEventFilter(self)
        self.panel.moved.connect(lambda steps: attempt(window, lambda: self.move(steps)))
        self.panel.reset_wanted.connect(lambda: attempt(window, self.reset))
        self.panel.left.connect(self.leave)
        theme.changed.connect(self._follow_the_theme)

    @property
    def lesson(self) -> Lesson | None:
        return self.session.lesson if self.session else None

    def start(self, lesson: Lesson, step: int = 0, kept: bool = False) -> bool:
        """False if the user would rather keep the open work, unless that is `kept` elsewhere."""
        only_looking = self.session is not None and not self.session.holds_work
        if not (kept or only_looking or self._document.may_discard()):
            return False
        file, model = run_job(
            "Opening the lesson…", lambda _: (encode(lesson), lesson.stage(step).start())
        )
        self.leave()
        self._document.replace("Start lesson", lambda: model, new_work=True)
        self._document.undo_stack.clear()
        self._begin(lesson, Progress(file, step))
        return True

    def follow_the_file(self) -> None:
        """A network file that was saved during a lesson carries on with it."""
        if self.session and self.session.replaced_by_a_file:
            self.leave()
        record = self._document.belongings.attachments.get(ATTACHMENT)
        if self.session or record is None or self._document.undo_stack.count():
            return
        progress = Progress.of(record)
        if progress.step is None:
            return
        lesson = run_job("Opening the lesson…", lambda _: decode(progress.lesson, "Its lesson"))
        there = progress.step < len(lesson.steps)
        if not there or lesson.stage(progress.step).lock_broken_by(self._document.model):
            raise StudioError("This network no longer fits its lesson, so it opens without it.")
        self._begin(lesson, progress)

    def move(self, steps: int) -> None:
        if self.session:
            self.session.go(self.session.index + steps)

    def reset(self) -> None:
        if self.session:
            self.session.reset()

    def leave(self) -> None:
        if self.session is None:
            return
        session, self.session = self.session, None
        session.end()
        self._locks.release()
        self.panel.hide()
        self._designer.setMinimumHeight(0)
        self._designer.setMaximumHeight(NO_LIMIT)
        self.changed.emit()

    def _begin(self, lesson: Lesson, progress: Progress) -> None:
        self.session = Session(self._document, lesson, progress)
        self.panel.show()
        self._fit_the_designer()
        self.panel.follow(self.session)
        self.session.stepped.connect(self._show_step)
        self._show_step()

    def _show_step(self) -> None:
        assert self.session is not None
        step, stage = self.session.step, self.session.stage
        if popup := QApplication.activePopupWidget():
            popup.close()
        if not self.panel.isAncestorOf(self._host.window.focusWidget() or self._host.window):
            self._host.window.setFocus()
        self._locks.apply(stage.unlocked, named_by(step.highlight), stage.setup.by_hand)
        self._share_the_height()
        QTimer.singleShot(30, self, self._scroll_to_the_highlight)  # once it is laid out
        self.changed.emit()
        try:
            _show_view(self._host.tabs.turn_to(step.tab), step)
        except StudioError as error:
            self.panel.remark(f"Step {self.session.index + 1}, view: {error}")

    def _follow_the_theme(self) -> None:
        QTimer.singleShot(0, self, self._fit_the_designer)  # once presenting has folded it

    def _fit_the_designer(self) -> None:
        """Under the panel it costs the tabs no room, and a step may need it, so it is unfolded."""
        self.panel.setFixedWidth(self._designer.maximumWidth())
        if self.session:
            self._host.unfold_designer()

    def _scroll_to_the_highlight(self) -> None:
        self._share_the_height()
        self._designer.verticalScrollBar().setValue(0)
        if control := self._locks.first_highlighted():
            self._designer.ensureWidgetVisible(control, 0, 30)

    def _share_the_height(self) -> None:
        content = self._designer.widget()
        if self.session and content:
            wanted = max(content.sizeHint().height(), content.heightForWidth(content.width()))
            height = self._host.sidebar.geometry().height()
            room = max(
                round(DESIGNER_SHARE * height), height - max(self.panel.wanted_height(), 300)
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
