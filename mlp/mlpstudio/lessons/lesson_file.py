"""The .lesson file, which is JSON and is never run; and the lessons that come with the program."""

import json
import re
from importlib.resources import files
from pathlib import Path

from mlpstudio.errors import StudioError
from mlpstudio.files.guard import Guard
from mlpstudio.lessons import SUFFIX
from mlpstudio.lessons.lesson import FORMAT, VERSION, Lesson, LessonError

MAX_BYTES = 64 * 1024**2
_LIST_OF_NUMBERS = re.compile(r"\[\n[-+.,\deEnul\s]*\]")


def read_lesson(path: Path) -> Lesson:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise StudioError(f"Cannot open {path}: {error.strerror}.") from error
    return decode(content, path.name)


def decode(content: bytes, name: str) -> Lesson:
    if len(content) > MAX_BYTES:
        raise StudioError(f"{name} is larger than a lesson may be (64 MB).")
    try:
        values = json.loads(content)  # reads UTF-8 and UTF-16, with or without a byte-order mark
    except json.JSONDecodeError as error:
        raise StudioError(
            f"{name} is not a lesson: its JSON breaks at line {error.lineno}, column {error.colno}."
        ) from None
    except UnicodeDecodeError:
        raise StudioError(f"{name} is not a lesson, or is not saved as UTF-8.") from None
    except (ValueError, RecursionError):  # endless digits or brackets
        values = None
    if not isinstance(values, dict) or values.get("format") != FORMAT:
        raise StudioError(f'{name} is not a lesson: it lacks "format": "{FORMAT}".')
    if isinstance(version := values.get("version"), int) and version > VERSION:
        raise StudioError(f"{name} was saved by a newer MLP Studio, so update the program.")
    try:
        lesson = Lesson.parsed({"version": 1} | values)
        lesson.check()
    except LessonError as error:
        raise StudioError(
            f"{name} has a fault in {str(error)[0].lower()}{str(error)[1:]}"
        ) from None
    return lesson


def encode(lesson: Lesson) -> bytes:
    """Indented, so that it can be edited as text, with each list of numbers on one line."""
    values = lesson.model_dump(mode="json", exclude_defaults=True)
    text = json.dumps({"format": FORMAT, "version": VERSION} | values, indent=2, ensure_ascii=False)
    text = _LIST_OF_NUMBERS.sub(lambda match: "".join(match[0].split()), text)
    content = text.encode(errors="backslashreplace") + b"\n"  # which is JSON's own escape
    if len(content) > MAX_BYTES:
        raise StudioError("This lesson is larger than a lesson may be (64 MB).")
    return content


def write_lesson(lesson: Lesson, path: Path) -> None:
    lesson.check()
    with Guard(*(table.columns for table in lesson.tables.values())).writing(path) as file:
        file.write(encode(lesson))


def bundled_lessons() -> dict[str, Lesson]:
    """By name, in teaching order. Their files are called like 02-xor.lesson."""
    folder = files("mlpstudio_resources") / "lessons"
    found = sorted(each.name for each in folder.iterdir() if each.name.endswith(SUFFIX))
    return {
        name.removesuffix(SUFFIX).partition("-")[2]: Lesson.parsed(
            json.loads((folder / name).read_bytes())
        )
        for name in found
    }


def find_lesson(name: str) -> Lesson:
    """A lesson that comes with the program, or else the file of that name."""
    bundled = bundled_lessons()
    if name in bundled:
        return bundled[name]
    if not Path(name).exists():
        raise StudioError(
            f"There is no file {name!r}, and the built-in lessons are {', '.join(bundled)}."
        )
    return read_lesson(Path(name))
