"""The settings in which projects differ, in words: the caption of pinned runs."""

from collections.abc import Sequence
from typing import NamedTuple

from mlpstudio.design import KEYWORDS, keywords_of
from mlpstudio.project import SETTINGS, Project


class Difference(NamedTuple):
    setting: str
    values: tuple[str, ...]  # one per project; empty where the setting does not apply


def differences(projects: Sequence[Project]) -> list[Difference]:
    described = [_in_words(project) for project in projects]
    names = dict.fromkeys(name for words in described for name in words)
    rows = (Difference(name, tuple(words.get(name, "") for words in described)) for name in names)
    return [row for row in rows if len(set(row.values) - {""}) > 1]


def captions(projects: Sequence[Project]) -> list[str]:
    """For each project, such as "activation relu, learning rate 0.1"."""
    rows = differences(projects)
    return [
        ", ".join(f"{row.setting} {row.values[at]}" for row in rows if row.values[at])
        or "same settings"
        for at in range(len(projects))
    ]


def _in_words(project: Project) -> dict[str, str]:
    """Every setting that has an effect."""
    hidden = keywords_of(project)["hidden"]
    words = {KEYWORDS["hidden"].name: "none" if hidden == "0" else hidden}
    for each in SETTINGS.values():
        texts = [each.text(value) for value in each.values_in(project)]
        if texts and each.field_name != "units":
            words[each.name] = texts[0] if len(set(texts)) == 1 else " then ".join(texts)
    return words
