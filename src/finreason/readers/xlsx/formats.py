"""A stored number as text, through its number format."""

import datetime
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel

from finreason.documents.numerals import CURRENCY, MEASURE, SCALES, currency_in

_BY_COMMAS = ("", "thousand", "million", "billion", "trillion")


class Format(NamedTuple):
    power: int = 0  # of ten, by which the stored number is multiplied
    currency: str = ""
    suffix: str = ""
    grouped: bool = False
    scale: str = ""  # that the format divides by and does not show
    date: str = ""  # the finest part that it shows: "d", "m", "y", or "t" for a time
    blank: bool = False


@lru_cache(maxsize=1024)
def parse(number_format: str) -> Format:
    first = number_format.split(";")[0]
    literals = "".join(a or b for a, b in re.findall(r'"([^"]*)"|\\(.)', first))
    code = re.sub(r'"[^"]*"|\\.|_.|\*.|\[[^]]*\]', "", first).lower()
    if is_date_format(number_format):
        time = is_timedelta_format(number_format) or not re.search("[dy]|mmm", code)
        return Format(date="t" if time else "d" if "d" in code else "m" if "m" in code else "y")
    currency = currency_in(re.sub(r"\[\$([^]-]*)[^]]*\]", r"\1", re.sub("_.", "", first)).replace('"', ""))
    commas = min(len(found[1]), 4) if (found := re.search(r"[0#](,+)(?![0#?,])", code)) else 0
    word = re.sub(rf"{CURRENCY}|[ ()]", "", literals)
    length = word in ("m", "mm") and not (currency or commas)  # metres
    if "%" in code + literals:
        suffix = "%"
    elif (scale := SCALES.get(word.lower().rstrip("."))) and not length:
        suffix = f" {scale}"
    else:
        suffix = f" {word}" if re.fullmatch(MEASURE, word) else ""
    return Format(
        2 * ("%" in code) - 3 * commas,
        currency,
        suffix,
        re.search("[0#],[0#]", code) is not None,
        "" if suffix else _BY_COMMAS[commas],
        blank=number_format.strip() in (";;", ";;;"),
    )


def date_text(day: datetime.date, form: Format) -> str:
    if form.date == "y":
        return str(day.year)
    return f"{day:%B %Y}" if form.date == "m" else f"{day:%B} {day.day}, {day.year}"


def number_text(stored: str, form: Format, epoch: datetime.datetime) -> str:
    """All the stored digits, with the percent sign, currency and scale that the format adds."""
    if form.date:
        try:
            moment = from_excel(float(stored), epoch)
        except (OverflowError, ValueError):
            return "#VALUE!"
        return (
            date_text(moment, form) if form.date != "t" and isinstance(moment, datetime.date) else str(moment)
        )
    if stored.isdigit() and not form.power and len(stored) < 16:
        return f"{form.currency}{int(stored):{',' * form.grouped}}{form.suffix}"
    number = Decimal(f"{float(stored):.15g}").scaleb(form.power)
    if abs(number) < Decimal("1e-12"):  # what floating point leaves of a zero
        number = Decimal(0)
    number = number.normalize() if form.power < 0 else number
    return f"{'-' * (number < 0)}{form.currency}{abs(number):{',' * form.grouped}f}{form.suffix}"
