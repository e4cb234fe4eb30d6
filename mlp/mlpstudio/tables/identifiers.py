"""Finds the columns that say who a row is about: addresses, phone numbers, names and accounts.

They make poor inputs, since new rows are about new people, and a network would carry them along.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np

from mlpstudio.tables.headings import words_of
from mlpstudio.tables.table import Column

SAMPLE = 200
FEW = 10  # this many different values, or fewer, may well be kinds or counts

_PERSON = (
    "account|acct|applicant|athlete|author|borrower|buyer|candidate|cardholder|child|client"
    "|contact|customer|cust|doctor|donor|driver|emp|employee|guest|household|member|owner|parent"
    "|participant|passenger|patient|person|player|pupil|respondent|staff|student|subject|subj"
    "|subscriber|teacher|tenant|user|voter|kunden?|cliente|paciente|alumno"
)
_NUMBER = "id|ids|no|nr|num|number|nummer|code|ref|key|#"
# Headings are matched as lower-case words without accents.
_PHONE_HEADING = re.compile(
    r"((\w+ )?((tele|cell|mobile)?phone|tel|mobile|fax|whatsapp)|cell|telefon[oe]?|handy|celular)"
    rf"( ?({_NUMBER}|\d))?|contact ?({_NUMBER})"
)
_NAME_HEADING = re.compile(
    rf"(\w+ )?(first|last|given|family|middle|maiden|sur|fore|nick|full|your|screen|{_PERSON})"
    r"(s| s)? ?names?|[fl] ?name|name of (the )?(" + _PERSON + ")|(vor|nach|familien)name|prenom"
    r"|apellidos?|sobrenome|cognome|login"
)
_ACCOUNT_HEADING = re.compile(
    rf"(\w+ )?({_PERSON}) ?({_NUMBER})|id ({_PERSON})"
    rf"|(passport|card|policy|licen[cs]e|insurance|social security|national|tax|nhs) ?({_NUMBER})"
    r"|ssn|iban|mrn|cpf|dni|passport|(home|street|postal|mailing) address"
)
# These name people only if their values do, or are many: "Name" also heads the species of iris.
_ANY_NAME = re.compile("names?|nom|nombre|nome|naam")
_LOOSE_HEADING = re.compile(f"{_ANY_NAME.pattern}|who|id|address|{_PERSON}")

_PATTERNS = {
    "e-mail addresses": re.compile(r".*[\w.+-]@[\w-]+(\.[\w-]+)*\.[^\W\d]{2,}.*", re.DOTALL),
    "phone numbers": re.compile(
        r"(\+\d|\(\d{2,5}\)|0\d{1,4}[ /-](?!\d\d?[/-]))[\d ()./-]{6,18}\d|\d{3}[ .-]\d{3}[ .-]\d{4}"
    ),
    "account numbers": re.compile(
        r"[A-Z]{2}\d\d( ?[A-Z\d]{4}){3,7}( ?[A-Z\d]{1,3})?|\d{3}-\d\d-\d{4}|(\d{4}[ -]?){3}\d{4}"
    ),
    "network addresses": re.compile(r"(\d{1,3}\.){3}\d{1,3}|([\da-fA-F]{2}:){5}[\da-fA-F]{2}"),
}
_TITLED = re.compile(r"(mrs?|ms|miss|dr|prof|herr|frau|mme) \w")
# Given names that are common in many countries and seldom anything else.
_GIVEN_NAMES = re.compile(
    "adam|ahmed|aisha|alan|alex|ali|alice|amir|amy|ana|andrea"
    "|andrew|ann|anna|anne|antonio|barbara|ben|bob|brian|carl|carlos|carol|charles|chloe|chris"
    "|claire|dan|daniel|dave|david|elena|elizabeth|emily|emma|eric|eva|eve|fatima|frank|george"
    "|grace|hannah|hans|helen|henry|ivan|jack|james|jane|jean|jennifer|jessica|joao|joe|john|jose"
    "|joseph|juan|julia|karen|kate|kevin|laura|lena|leo|liam|linda|lisa|lucas|lucy|luis|marco"
    "|maria|marie|mark|mary|matthew|mei|mia|michael|mike|mohamed|mohammed|muhammad|nina|noah|olga"
    "|oliver|olivia|omar|patricia|paul|pedro|peter|pierre|priya|rahul|raj|richard|robert|sam|sara"
    "|sarah|sofia|sophie|stefan|steven|susan|thomas|tom|wei|william|yuki|zoe"
)


def identifies(column: Column) -> str:
    """What the column holds that tells people apart, in the plural, or "" if nothing."""
    heading = words_of(column.name)
    texts = [text[:200] for text in column.categories[:: len(column.categories) // SAMPLE + 1]]
    for what, pattern in _PATTERNS.items():
        if _share(texts, pattern.fullmatch) > 0.5:
            return what
    if column.kind == "category":
        return _by_text_heading(heading, texts)
    phone, account = _PHONE_HEADING.fullmatch(heading), _ACCOUNT_HEADING.fullmatch(heading)
    # "subject" over 1 to 18 numbers people, but "passengers" and "children" count them.
    numbered = heading in ("subject", "subj", "participant", "patient", "respondent", "account")
    if column.kind != "number" or not (phone or account or numbered):
        return ""
    values = column.values
    values = np.unique(values[~np.isnan(values)])
    if not len(values) or (values % 1).any():
        return ""
    if phone:
        return "phone numbers" if values[0] >= 100_000 else ""
    coded = len(values) > FEW or values[0] > FEW or heading.endswith("id")
    return "numbers for people or accounts" if coded else ""


def _by_text_heading(heading: str, texts: Sequence[str]) -> str:
    if _PHONE_HEADING.fullmatch(heading) and _share(texts, re.compile(r"(\D*\d){6}").match) > 0.5:
        return "phone numbers"
    if _ACCOUNT_HEADING.fullmatch(heading):
        return "codes for people or accounts"
    if _NAME_HEADING.fullmatch(heading):
        return "people's names"
    given = _share(texts, _is_personal_name)
    if _LOOSE_HEADING.fullmatch(heading):
        coded = _share(texts, re.compile(r"\D*\d\d+").fullmatch) > 0.9
        # A subject may be a school's, an account a ledger's, and a name a country's.
        many = len(texts) > FEW * (2 if heading in ("subject", "account") else 1)
        if _ANY_NAME.fullmatch(heading):
            many &= _share(texts, lambda text: " " in text and text.istitle()) > 0.6
        return "names or codes for people" if given > 0.15 or coded or many else ""
    return "people's names" if given > 0.4 and len(texts) > 2 else ""


def _is_personal_name(text: str) -> bool:
    words = words_of(text)
    return bool(_TITLED.match(words)) or any(map(_GIVEN_NAMES.fullmatch, words.split()[:3]))


def _share(texts: Sequence[str], holds: Callable[[str], object]) -> float:
    return sum(bool(holds(text)) for text in texts) / max(len(texts), 1)
