"""mlp-studio mark"""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from mlpstudio.cli.output import add_output_options, check_csv_output, say_written
from mlpstudio.cli.parser import Parser, expanded
from mlpstudio.cli.progress import progress_bar
from mlpstudio.files.guard import Guard, outcome
from mlpstudio.files.results import write_table
from mlpstudio.lessons.lesson_file import find_lesson
from mlpstudio.lessons.marking import Marked, Marker
from mlpstudio.lessons.marks import Marks, handed_in, standing
from mlpstudio.lessons.text import plain


def add_options(parser: Parser) -> None:
    parser.add_argument("lesson", metavar="LESSON", help="a built-in lesson's name, or a file")
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILES", help="network files, or folders of them"
    )
    add_output_options(parser, "OUT.csv", "write the table")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: Namespace) -> int:
    marker, paths = Marker(find_lesson(options.lesson)), handed_in(expanded(options.files))
    if options.output:
        check_csv_output(options, Guard(inputs=[*paths, Path(options.lesson)], force=options.force))
    shares = [0.0]
    with progress_bar("Marking", len(paths), lambda: round(shares[-1] * len(paths))):
        marks = Marks(marker).adding(paths, shares.append)
    if options.output:
        done = outcome(options.output)
        write_table(marks.table(), options.output, marks.guard(options.force))
        say_written(options, f"{done} {options.output}")
    if options.json:
        rows = zip(marks.rows, marks.identical)
        print(json.dumps([_report(marks.marker, *row) for row in rows], indent=2))
    else:
        print(_in_words(marks).encode(errors="replace").decode())
    return 0


def _report(marker: Marker, marked: Marked, identical: str) -> dict[str, Any]:
    return {
        "file": str(marked.path),
        "student": marked.student or None,
        "met": marked.met,
        "goals": [
            {"step": index + 1, "goal": marker.sentences[index], **verdict._asdict()}
            for index, verdict in marked.verdicts.items()
        ],
        "right": marked.right,
        "answers": [
            {"step": index + 1, "question": plain(marker.questions[index].text)}
            | {"answer": answer.text, "right": answer.right, "expected": answer.expected or None}
            for index, answer in marked.answers.items()
        ],
        "identical": identical or None,
        "problem": marked.problem or None,
    }


def _in_words(marks: Marks) -> str:
    marker = marks.marker
    lines = [marker.lesson.title]
    lines += [f"  step {index + 1}: {text}" for index, text in marker.sentences.items()]
    lines += [f"  question {at + 1}: {plain(each.text)}" for at, each in marker.questions.items()]
    header = ["goals"] * bool(marker.sentences) + [f"step {at + 1}" for at in marker.sentences]
    header += ["answers"] * bool(marker.scored) + [f"q. {at + 1}" for at in marker.questions]
    width = max(map(len, ["file", *marks.names])) + 2
    lines += ["", f"{'file':{width}}{_columns(header)}student"]
    remarks = []
    for name, each, identical in zip(marks.names, marks.rows, marks.identical):
        cells = [f"{each.met} of {len(marker.sentences)}"] * bool(marker.sentences)
        cells += ["met" if verdict.met else "not met" for verdict in each.verdicts.values()]
        cells += [f"{each.right} of {marker.scored}"] * bool(marker.scored)
        cells += [standing(each.answers.get(index)) for index in marker.questions]
        figures = each.problem or _columns(cells) + _printable(each.student)
        lines.append(f"{name:{width}}{figures}".rstrip())
        remarks += [f"{name}: {identical}"] * bool(identical)
        remarks += [
            f"{name}, question {index + 1}: {_printable(answer.text)}"
            for index, answer in each.answers.items()
            if answer.right is None
        ]
    return "\n".join(lines + ["", *remarks] * bool(remarks))


def _columns(cells: list[str]) -> str:
    return "".join(f"{cell:8} " for cell in cells)


def _printable(text: str) -> str:
    """A student's words must not steer the teacher's terminal."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
