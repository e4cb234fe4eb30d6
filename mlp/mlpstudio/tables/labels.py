"""Finds the labels that are one label, typed in several ways."""

from collections import defaultdict

from mlpstudio.tables.table import name_key

# Other short labels can differ by case alone: Aa and aa, Co and CO, b and B.
_SHORT_WORDS = {"no", "ok", "ja", "si", "sí"}
_INITIALS = ({"m", "f"}, {"m", "w"}, {"y", "n"}, {"t", "f"})


def label_key(label: str) -> str:
    """What the spellings of one label share: "High", "high" and "high."."""
    key = name_key(label)
    return key.rstrip(".") or key


def spellings(labels: list[str]) -> tuple[list[list[str]], list[list[str]]]:
    """The groups that share a key: those that mean the same, and the others."""
    groups = defaultdict(list)
    for label in labels:
        groups[label_key(label)].append(label)
    initials = {key for key in groups if len(key) == 1}
    short = _SHORT_WORDS | (initials if initials in _INITIALS else set())
    alike = {key: group for key, group in groups.items() if len(group) > 1}
    # In a column that holds AaBb and AAbb, case carries meaning throughout.
    coded = any(_is_coded(label) for group in alike.values() for label in group)
    same = {key for key in alike if not coded and (len(key) > 2 or key in short)}
    same |= {key for key, group in alike.items() if len({text.rstrip(".") for text in group}) == 1}
    return [alike[k] for k in alike if k in same], [alike[k] for k in alike if k not in same]


def _is_coded(label: str) -> bool:
    """Whether it is spelled like mW, or its letters come in pairs as genes do."""
    lower = label.lower()
    paired = len(label) > 2 and label.isalpha() and lower[::2] == lower[1::2]
    return paired or (len(label) < 5 and label[1:2].isupper() and label[:1].islower())
