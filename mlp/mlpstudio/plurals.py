"""Counts in words, for messages and labels."""


def counted(count: int, noun: str, plural: str = "") -> str:
    plural = plural or noun + ("es" if noun.endswith("s") else "s")
    return f"{count:,} {noun if count == 1 else plural}"
