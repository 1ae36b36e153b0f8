"""Text columns that are probably not what their owner thinks they are."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Sequence

from discrim.errors import DiscrimError, listing, quoted
from discrim.formula.syntax import quote_name
from discrim.labels import Factor

_FEW_VALUES = 10
_SAMPLE = 5_000
_NUMBER = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*")
# A decimal comma, a thousands separator, a currency sign or a percent sign.
_DRESSED_NUMBER = re.compile(r"[\s($€£¥+\-\u2212]*[.,]?\d[\d.,'\s]*([eE][+-]?\d+)?[$€£¥%)\s]*")
_MISSING_MARKER = re.compile(
    r"[\W_]*|\s*(n\W?[ad]\W?|nan|<na>|null|nil|none|missing|unknown|#.*)\s*", re.IGNORECASE
)
_STRAY = re.compile(r"[\x00\u200b\ufeff]|(?<=\w)\.$")
_DATE = re.compile(r"\s*(\d{1,4}[-/. ]\w{1,9}[-/., ]+\d{2,4}|\w{3,9}\.? \d{1,2},? \d{4})\b.*")


def check_predictor(factor: Factor, column: Factor, name: str, rows: int) -> None:
    """Refuse to turn numbers, dates or identifiers into dummies.

    `factor` has the rows in use, and `column` all rows. Both must look misread.
    """
    words = _words(factor)
    if _misread_value(words) is not None and _misread_value(_words(column)) is not None:
        raise not_numbers(column, name)
    spelt = quote_name(name)
    if len(words) > _FEW_VALUES and all(_DATE.fullmatch(word) for word in words):
        raise DiscrimError(
            f"Column {name!r} holds dates as text, such as {words[0]!r}. Convert it with "
            f"pd.to_datetime, or leave it out with `. - {spelt}`."
        )
    if rows > 3 and len(factor.levels) > 0.9 * rows:
        raise DiscrimError(
            f"Column {name!r} has {len(factor.levels):,} different values in {rows:,} rows, "
            f"so it looks like an identifier. Leave it out with `. - {spelt}`, or drop it."
        )
    check_spellings(factor.levels, name)


def check_spellings(levels: Sequence[Hashable], name: str) -> None:
    """Refuse labels that differ only in letter case, blanks, encoding or a final full stop."""
    spellings = defaultdict(list)
    for level in levels:
        letters = _STRAY.sub("", unicodedata.normalize("NFKC", str(level)).casefold().strip())
        spellings[" ".join(letters.split()) or level].append(level)
    for variants in spellings.values():
        if len(variants) > 1:
            raise DiscrimError(
                f"{name!r} spells one label in several ways: {listing(variants)}. Make them alike, "
                "for instance with .str.strip().str.lower(). If they do differ, say so with "
                f"factor({quote_name(name)}) or a pandas Categorical."
            )


def not_numbers(factor: Factor, name: Hashable | None) -> DiscrimError:
    """The error for text where numbers belong."""
    words = _words(factor)
    subject = "An argument" if name is None else f"Column {quoted(name)}"
    if factor.kind != "text":
        return DiscrimError(f"{subject} is categorical ({listing(words, 4)}), but must be numeric.")
    value = _misread_value(words)
    if value is None:
        return DiscrimError(f"{subject} holds text, such as {words[0]!r}, but must be numeric.")
    if _NUMBER.fullmatch(value):
        remedy = "Convert it with pd.to_numeric"
    elif _DRESSED_NUMBER.fullmatch(value):
        remedy = "Read the file with decimal= or thousands=, or strip the symbols"
    else:
        remedy = f"If that marks a missing value, read the file with na_values=[{value!r}]"
    return DiscrimError(
        f"{subject} looks numeric but arrived as text; it holds {value!r}. {remedy}. If the values "
        "are categories, say so with factor() or a pandas Categorical."
    )


def _words(factor: Factor) -> list[str]:
    return [str(level) for level in factor.levels[:_SAMPLE]]


def _misread_value(words: Sequence[str]) -> str | None:
    """The value that kept a column of numbers from being read as one, if that is what it is."""
    others = [word for word in words if not _NUMBER.fullmatch(word)]
    dressed = [word for word in others if _DRESSED_NUMBER.fullmatch(word)]
    markers = [word for word in others if _MISSING_MARKER.fullmatch(word)]
    real_words = len(others) - len(dressed) - len(markers)
    numbers = len(words) - len(others) + len(dressed)
    if numbers == 0 or numbers < real_words or (dressed and _DATE.fullmatch(dressed[0])):
        return None
    if dressed or markers:
        return (dressed or markers)[0]
    if real_words and len(words) <= _FEW_VALUES:
        return None
    return (others or words)[0]
