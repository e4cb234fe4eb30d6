"""mlp-studio lessons"""

import json
from argparse import Namespace
from typing import Any

from mlpstudio.cli.parser import Parser
from mlpstudio.lessons.judging import check_solutions
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.lesson_file import bundled_lessons, find_lesson


def add_options(parser: Parser) -> None:
    about = "a lesson's name or file: check it, play its solutions and list its steps"
    parser.add_argument("lesson", nargs="?", metavar="LESSON", help=about)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: Namespace) -> int:
    if options.lesson is None:
        report = [
            {"name": name, "title": each.title, "about": each.about}
            | {"steps": len(each.steps), "goals": len(each.goals)}
            for name, each in bundled_lessons().items()
        ]
        lines = [f"{each['name']:18}{each['title']}" for each in report]
    else:
        lesson = find_lesson(options.lesson)
        check_solutions(lesson)
        report = [_step(lesson, index) for index in range(len(lesson.steps))]
        lines = [lesson.title] + [
            f"{each['step']:3}  {each['title']}"
            + f"\n     Goal: {each['goal']}" * bool(each["goal"])
            for each in report
        ]
    print(json.dumps(report, indent=2) if options.json else "\n".join(lines))
    return 0


def _step(lesson: Lesson, index: int) -> dict[str, Any]:
    step = lesson.steps[index]
    goal = step.goal and step.goal.sentence(lesson.stage(index).start().metric)
    return {"step": index + 1, "title": step.title, "tab": step.tab, "goal": goal}
