"""A teacher's text: **double stars** make bold, and $dollar signs$ hold a formula."""

import re
from typing import Annotated

from pydantic import Field

Title = Annotated[str, Field(min_length=1, max_length=80)]
Text = Annotated[str, Field(max_length=2000)]
Line = Annotated[str, Field(min_length=1, max_length=200)]

# As in Pandoc, the signs hug the formula and no digit follows, so "$5 or $10" is money.
_FORMULA = re.compile(r"(?<!\\)\$(?=\S)([^$\n]+)(?<=[^\s\\])\$(?!\d)")


def split_at_formulas(text: str) -> list[str]:
    """Words and formulas in turn, beginning and ending with words."""
    pieces = _FORMULA.split(text)
    pieces[::2] = [words.replace("\\$", "$") for words in pieces[::2]]
    return pieces


def without_formulas(text: str) -> str:
    """Spelled so that every dollar sign shows as itself."""
    return text if split_at_formulas(text) == [text] else text.replace("$", "\\$")


def plain(text: str) -> str:
    """One line with no markup, for a table or a terminal."""
    return " ".join("".join(split_at_formulas(text)).replace("**", "").split())
