"""Checking one handed-in file against a lesson's goals and questions."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from mlpstudio.data.dataset import Schema
from mlpstudio.errors import StudioError
from mlpstudio.files.network_file import read
from mlpstudio.lessons import ATTACHMENT
from mlpstudio.lessons.goal import Verdict
from mlpstudio.lessons.judging import Answer, attempt_of, in_time, judge, judge_answer
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.lesson_file import bundled_lessons, decode
from mlpstudio.lessons.migration import released_name
from mlpstudio.lessons.progress import Attempt, Progress
from mlpstudio.model import Model

TELLING_LENGTH = 30  # characters; shorter written answers may agree by chance


@dataclass(frozen=True)
class Marked:
    path: Path
    student: str = ""
    verdicts: Mapping[int, Verdict] = field(default_factory=dict)  # by step
    answers: Mapping[int, Answer] = field(default_factory=dict)  # by step, where one was given
    problem: str = ""  # why the file has no marks
    other_lesson: str = ""  # the title of the lesson that it was made in, if not this one
    edition: Lesson | None = None  # the earlier edition of this lesson that it was made in
    traces: Mapping[str, str] = field(default_factory=dict)  # what a copy would share with it
    schemas: Sequence[Schema] = ()  # of the data that it holds

    @property
    def met(self) -> int:
        return sum(verdict.met for verdict in self.verdicts.values())

    @property
    def right(self) -> int:
        return sum(bool(answer.right) for answer in self.answers.values())


class Marker:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.questions = lesson, lesson.questions
        if not self.can_mark(lesson):
            raise StudioError(
                "This is the students' copy, so mark with the one that has the answers."
                if self.questions
                else f"The lesson {lesson.title!r} has no goals or questions to mark."
            )
        self.scored = sum(not each.written for each in self.questions.values())
        self.sentences = {
            index: goal.sentence(lesson.stage(index).start().metric)
            for index, goal in lesson.goals.items()
        }

    @staticmethod
    def can_mark(lesson: Lesson) -> bool:
        return bool(lesson.goals or lesson.questions) and not lesson.withheld

    def mark(self, path: Path) -> Marked:
        try:
            contents = read(path)
            record = contents.attachments.get(ATTACHMENT)
            progress = Progress.of(record) if record else Progress(b"")
            model = contents.model()
        except StudioError as error:
            return Marked(path, problem=str(error))
        student, (title, _), schemas = progress.student, progress.titles, contents.schemas
        if edition := self._earlier_edition(progress):
            problem = "It was made in an earlier edition, so mark such files on their own."
            return Marked(path, student, problem=problem, edition=edition, schemas=schemas)
        steps = self._steps_in(progress)
        verdicts = {
            index: self._best(index, student, progress.attempts.get(steps[index]), model)
            for index in self.sentences
        }
        other = "" if title == self.lesson.title else title
        renamed = progress.titles[1] == [step.title for step in self.lesson.steps]
        if other and not (renamed or any(each.met for each in verdicts.values())):
            problem = f"It was made in the lesson {other!r}."  # a 0 would be unjust
            return Marked(path, student, problem=problem, other_lesson=other, schemas=schemas)
        answers = {
            index: judge_answer(self.lesson.stage(index, student), question, response)
            for index, question in self.questions.items()
            if (response := progress.responses.get(steps[index]))
        }
        traces = dict(_traces(progress, answers, model))
        return Marked(path, student, verdicts, answers, "", other, None, traces, schemas)

    @cached_property
    def _built_in_name(self) -> str:
        return next((name for name, each in bundled_lessons().items() if each == self.lesson), "")

    def _earlier_edition(self, progress: Progress) -> Lesson | None:
        """The one lesson in a student's file that can be trusted: one known by its checksum."""
        name = released_name(progress.lesson)
        if not name or name != self._built_in_name:
            return None
        edition = decode(progress.lesson, name)
        return None if edition == self.lesson else edition

    def _steps_in(self, progress: Progress) -> list[int]:
        """Each step's number in the student's copy, or -1. Steps may have been added, moved or
        renamed since, so they go by their titles first."""
        ours, theirs = [step.title for step in self.lesson.steps], progress.titles[1]

        def found(index: int, title: str) -> int:
            if ours.count(title) == theirs.count(title) == 1:
                return theirs.index(title)
            taken = index < len(theirs) and theirs[index] != title and theirs[index] in ours
            return -1 if taken else index

        return [found(index, title) for index, title in enumerate(ours)]

    def _best(self, index: int, student: str, kept: Attempt | None, model: Model) -> Verdict:
        stage, goal = self.lesson.stage(index, student), self.lesson.goals[index]
        first = judge(stage, goal, kept) if kept else None
        if first and first.met:
            return first
        # A file made outside the lesson, or saved short of the goal, has only its own run.
        unfit = stage.broken_lock(model.project) or (stage.setup.by_hand and model.trainer.epoch)
        second = judge(stage, goal, attempt_of(model))
        if not (second.met or unfit) and (earlier := in_time(goal, model)):
            second = judge(stage, goal, attempt_of(earlier))
        if first and not second.met:
            return first
        if unfit and len(self.sentences) > 1:
            return Verdict(False, "no network for it")
        return second


def _traces(
    progress: Progress, answers: Mapping[int, Answer], model: Model
) -> Iterator[tuple[str, str]]:
    """By what sharing each would mean, the weightiest first."""
    if progress.origin:
        yield "begun in the same file", progress.origin
    for index, answer in answers.items():
        words = " ".join(answer.text.casefold().split())
        if answer.right is None and len(words) >= TELLING_LENGTH:
            yield f"the same text in step {index + 1}", words
    networks = [progress.attempts[step] for step in sorted(progress.attempts)]
    if not networks and model.trainer.epoch:
        networks = [attempt_of(model)]
    if networks:
        digest = hashlib.sha256(repr([each.text for each in answers.values()]).encode())
        for network in networks:
            digest.update(network.weights.tobytes())
        yield "the same networks" + " and answers" * bool(answers), digest.hexdigest()
