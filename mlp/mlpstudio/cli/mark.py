"""mlp-studio mark"""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from mlpstudio.cli.output import add_output_options, check_csv_output, say_written
from mlpstudio.cli.parser import Parser
from mlpstudio.cli.progress import progress_bar
from mlpstudio.files.guard import Guard, outcome
from mlpstudio.files.results import write_table
from mlpstudio.lessons.lesson_file import find_lesson
from mlpstudio.lessons.marking import Marked, Marker, handed_in, short_names


def add_options(parser: Parser) -> None:
    parser.add_argument("lesson", metavar="LESSON", help="a built-in lesson's name, or a file")
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILES", help="network files, or folders of them"
    )
    add_output_options(parser, "OUT.csv", "write the table")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: Namespace) -> int:
    marker, paths = Marker(find_lesson(options.lesson)), handed_in(options.files)
    if options.output:
        check_csv_output(options, Guard(inputs=[*paths, Path(options.lesson)], force=options.force))
    marks: list[Marked] = []
    with progress_bar("Marking", len(paths), lambda: len(marks)):
        for path in paths:
            marks.append(marker.mark(path))
    if options.output:
        done = outcome(options.output)
        write_table(marker.table(marks), options.output, marker.guard(marks, options.force))
        say_written(options, f"{done} {options.output}")
    if options.json:
        print(json.dumps([_report(marker, each) for each in marks], indent=2))
    else:
        print(_in_words(marker, marks).encode(errors="replace").decode())
    return 0


def _report(marker: Marker, marked: Marked) -> dict[str, Any]:
    goals = [
        {"step": index + 1, "goal": marker.sentences[index], **verdict._asdict()}
        for index, verdict in marked.verdicts.items()
    ]
    problem = marked.problem or None
    return {"file": str(marked.path), "met": marked.met, "goals": goals, "problem": problem}


def _in_words(marker: Marker, marks: list[Marked]) -> str:
    lines = [marker.lesson.title]
    lines += [f"  step {index + 1}: {text}" for index, text in marker.sentences.items()]
    names = short_names([each.path for each in marks])
    width = max(map(len, ["file", *names])) + 2
    steps = "".join(f"step {index + 1:<4}" for index in marker.sentences)
    lines += ["", f"{'file':{width}}{'goals':9}{steps}".rstrip()]
    for name, each in zip(names, marks):
        cells = [f"{each.met} of {len(marker.sentences)}"]
        cells += ["met" if verdict.met else "not met" for verdict in each.verdicts.values()]
        figures = each.problem or "".join(f"{cell:9}" for cell in cells)
        lines.append(f"{name:{width}}{figures}".rstrip())
    return "\n".join(lines)
