"""A number or a date as a spreadsheet shows it. openpyxl gives a cell's format, and does not apply it."""

# not translated: the whole file. These are a spreadsheet's codes.

import calendar
import datetime
import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

_SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])*')
_TEXT = r'"[^"]*"|\\.|[_*].|\[[^]]*]'
_NUMBER_PART = re.compile(rf"{_TEXT}|[Ee][+-]0+|General|.")
_DATE_PART = re.compile(rf"{_TEXT}|AM/PM|y+|m+|d+|h+|s+|.", re.IGNORECASE)
_FRACTION = re.compile(r"(?P<whole>[#0]+\\? )?[#?0]+/(?:(?P<fixed>[1-9]\d*)|(?P<digits>[#?0]+))")
# What these show depends on the computer that opens the file.
_LOCAL_DATE = re.compile(r"mm-dd-yy$|m/d/yy h:mm$|\[\$-(F[48]00|x-sys)", re.IGNORECASE)
_DIGITS = ("0", "#", "?")


def _literal(part: str) -> str:
    if part.startswith("["):  # A currency is shown. A colour or a language is not.
        return part[2:-1].partition("-")[0] if part.startswith("[$") else ""
    return {'"': part[1:-1], "\\": part[1:], "_": "", "*": ""}.get(part[0], part)


def _fraction(size: Decimal, form: re.Match[str]) -> str:
    whole, rest = divmod(Fraction(size), 1) if form["whole"] else (0, Fraction(size))
    below = int(form["fixed"] or rest.limit_denominator(10 ** len(form["digits"]) - 1).denominator)
    above = round(rest * below)
    if form["whole"] and above in (0, below):
        return str(whole + above // below)
    return f"{whole or ''} {above}/{below}".strip()


def _digits(size: Decimal, parts: list[str]) -> list[str]:
    """The parts of a format, with the number's digits in place of its placeholders."""
    places = [at for at, part in enumerate(parts) if part in _DIGITS]
    point = parts.index(".") if "." in parts[: places[-1]] else len(parts)
    before, after = [at for at in places if at < point], [at for at in places if at > point]
    commas = [at for at, part in enumerate(parts) if part == "," and at > places[0]]
    size = size * 100 ** parts.count("%") / 1000 ** sum(at > places[-1] for at in commas)
    shown = ["" if at in commas or at in places else _literal(part) for at, part in enumerate(parts)]
    with localcontext(rounding=ROUND_HALF_UP):
        if exponent := next((at for at, part in enumerate(parts) if part[:2].upper() in ("E+", "E-")), None):
            mantissa, _, power = f"{size:.{len(after)}E}".partition("E")
            size, shown[exponent] = Decimal(mantissa), f"E{int(power) if size else 0:+0{len(parts[exponent]) - 1}}"
        whole, _, decimals = f"{size:.{len(after)}f}".partition(".")
    whole = whole.lstrip("0").zfill(sum(parts[at] == "0" for at in before))
    if any(at < places[-1] for at in commas):
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", whole)
    for at in reversed(before[1:]):
        whole, shown[at] = whole[:-1], whole[-1:]
    first = before[0] if before else point
    shown[first] = whole + shown[first]
    decimals = decimals.rstrip("0").ljust(sum(parts[at] == "0" for at in after), "0")
    for at, digit in zip(after, decimals, strict=False):
        shown[at] = digit
    return shown


def shown_number(value: float, number_format: str) -> str:
    sections = [section for section in _SECTION.findall(number_format) if section] or ["General"]
    has_own = len(sections) > (place := 1 if value < 0 else 2 if value == 0 else 0)
    section, sign = sections[place if has_own else 0], "-" if value < 0 and not has_own else ""
    # A spreadsheet keeps 15 digits, so 0.1 + 0.2 shows as 0.3.
    size = Decimal(abs(value) if isinstance(value, int) else f"{abs(value):.15g}")
    if re.search(r"\[[<>=]", number_format):  # Sections that are chosen by conditions of their own.
        section, sign = "General", "-" * (value < 0)
    if form := _FRACTION.fullmatch(section):
        return sign + _fraction(size, form)
    parts = _NUMBER_PART.findall(section)
    if any(part in _DIGITS for part in parts):
        return sign + "".join(_digits(size, parts)).strip()
    general = f"{size:f}" if abs(size.adjusted()) < 20 else str(size)
    return sign + "".join(general if part in ("General", "@") else _literal(part) for part in parts).strip()


def shown_date(value: datetime.date | datetime.time, number_format: str) -> str | None:
    """None where the file does not say how the date is shown. Months and days are named in English."""
    if _LOCAL_DATE.match(number_format):
        return None
    parts = _DATE_PART.findall(number_format.partition(";")[0])
    year, month, day, hour, minute, second = (
        getattr(value, name, 0) for name in ("year", "month", "day", "hour", "minute", "second")
    )
    weekday = calendar.day_name[value.weekday()] if isinstance(value, datetime.date) else ""
    codes = {"yy": f"{year % 100:02}", "yyyy": str(year), "ddd": weekday[:3], "dddd": weekday}
    codes |= {"mmm": calendar.month_abbr[month], "mmmm": calendar.month_name[month]}
    if "am/pm" in number_format.lower():
        codes["am/pm"], hour = "AM" if hour < 12 else "PM", hour % 12 or 12
    units = {"d": day, "m": month, "h": hour, "s": second}
    letters = [part[0].lower() if part[0].lower() in "ydmhs" else "" for part in parts]
    shown = []
    for at, (part, letter) in enumerate(zip(parts, letters, strict=True)):
        is_minute = letter == "m" and ("".join(letters[:at])[-1:] == "h" or "".join(letters[at + 1 :])[:1] == "s")
        if part.lower() in codes or letter not in units:
            shown.append(codes.get(part.lower(), _literal(part)))
        else:
            shown.append(str(minute if is_minute else units[letter]).zfill(len(part)))
    return "".join(shown)
