"""The marks of a class: one row for each file, and which of them are identical."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mlpstudio.errors import StudioError
from mlpstudio.files.guard import Guard
from mlpstudio.files.network_file import SUFFIX, is_network_file
from mlpstudio.lessons.judging import Answer
from mlpstudio.lessons.marking import Marked, Marker
from mlpstudio.lessons.text import plain

MOST_NAMED = 3


@dataclass(frozen=True)
class Marks:
    marker: Marker
    rows: Sequence[Marked] = ()

    def adding(
        self, paths: Sequence[Path], report: Callable[[float], object] = lambda _: None
    ) -> "Marks":
        """If all the files were made in an earlier edition of a built-in lesson, they are marked
        against that. `report` is told the share that is done."""
        rows = {each.path: each for each in self.rows}
        for done, path in enumerate(paths):
            report(done / len(paths))
            rows[path] = self.marker.mark(path)
        editions = [each.edition for each in rows.values() if each.edition or not each.problem]
        if editions and editions[0] and all(each == editions[0] for each in editions):
            return Marks(Marker(editions[0])).adding(list(rows), report)
        return Marks(self.marker, list(rows.values()))

    @cached_property
    def names(self) -> list[str]:
        """Folders are named only if the files' own names do not tell them apart."""
        names = [each.path.name for each in self.rows]
        return names if len(set(names)) == len(names) else [str(each.path) for each in self.rows]

    @cached_property
    def identical(self) -> list[str]:
        """For each row, what it shares with which others; empty if nothing."""
        sharing: dict[tuple[str, str], list[int]] = defaultdict(list)
        for place, each in enumerate(self.rows):
            for trace in each.traces.items():
                sharing[trace].append(place)
        return ["; ".join(self._shared(place, sharing)) for place in range(len(self.rows))]

    def _shared(self, place: int, sharing: dict[tuple[str, str], list[int]]) -> Iterator[str]:
        named = {place}  # each other file is named once, for the weightiest reason
        for trace in self.rows[place].traces.items():
            if others := [each for each in sharing[trace] if each not in named]:
                named.update(others)
                more = len(others) - MOST_NAMED
                files = ", ".join(self.names[each] for each in others[:MOST_NAMED])
                yield f"{trace[0]} as {files}" + f" and {more} more" * (more > 0)

    def table(self) -> list[list[str]]:
        """A header, then one row for each file."""
        marker = self.marker
        header = ["file", "goals met", "out of"]
        for index, sentence in marker.sentences.items():
            header += [f"step {index + 1}", f"step {index + 1}: {sentence}"]
        header += ["student", *(["answers right", "answers out of"] if marker.scored else [])]
        for index, question in marker.questions.items():
            header += [f"question {index + 1}", f"question {index + 1}: {plain(question.text)}"]
        table = [[*header, "identical", "problem"]]
        for each, name, identical in zip(self.rows, self.names, self.identical):
            read = not each.problem
            row = [name, str(each.met) * read, str(len(marker.sentences))]
            for index in marker.sentences:
                verdict = each.verdicts.get(index)
                row += (
                    ["met" if verdict.met else "not met", verdict.detail] if verdict else ["", ""]
                )
            row.append(each.student)
            row += [str(each.right) * read, str(marker.scored)] if marker.scored else []
            for index in marker.questions:
                answer = each.answers.get(index)
                row += [standing(answer) * read, answer.text if answer else ""]
            table.append([*row, identical, each.problem])
        return table

    def guard(self, force: bool = False) -> Guard:
        """For writing the table."""
        schemas = [table.columns for table in self.marker.lesson.tables.values()]
        schemas += (schema for each in self.rows for schema in each.schemas)
        return Guard(*schemas, inputs=[each.path for each in self.rows], force=force)


def standing(answer: Answer | None) -> str:
    if answer is None:
        return "none"
    return {True: "right", False: "wrong", None: "to read"}[answer.right]


def handed_in(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for the network files anywhere in it, whatever they are called."""
    found: list[Path] = []
    for path in paths:
        inside = (each for each in path.rglob("*") if not each.is_dir() and is_network_file(each))
        found += sorted(inside) if path.is_dir() else [path]
    # Archives made on macOS hold a stub of every file.
    found = [one for one in found if not one.name.startswith("._") and "__MACOSX" not in one.parts]
    if not found:
        raise StudioError(f"There are no {SUFFIX} files to mark.")
    return list(dict.fromkeys(found))
