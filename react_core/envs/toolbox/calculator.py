"""Decimal arithmetic with units, by recursive descent. Length, nesting and the size of numbers are all bounded."""

# not translated: the whole file. It speaks to the model.

import decimal
import re
import unicodedata
from dataclasses import dataclass, field
from decimal import Decimal

from react_core.envs.toolbox.words import ToolInputError

LONGEST = 500
DEEPEST = 40
_CONTEXT = decimal.Context(prec=60, Emax=999, Emin=-999)
_CONTEXT.traps[decimal.Underflow] = True
_SPELLINGS = (
    (r"\*\*", "^"),
    (r"×|乘以?|(?<=[\d)])x(?=\s*[\d(])|(?<=\s)x(?=\s)|(?<=%)\s*of\b", "*"),
    (r"÷|除以", "/"),
    (r"加上?", "+"),
    (r"[−–]|减去?", "-"),
    (r"(?<=\d),(?=\d{3}(?!\d))", ""),
    # The Chinese spelling passes the operator as an argument: 180cm,*,2
    (r"\s*,?\s*[\"']?([-+*/^%])[\"']?\s*,\s*|\s*,\s*([-+*/^%])", r" \1\2 "),
    (r"=\s*\??\s*$", ""),
)
_TOKEN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?|[万亿]|°?[^\W\d_]+|\S")
_MULTIPLES = {"万": 10**4, "亿": 10**8, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_CONSTANTS = {"pi": Decimal("3.14159265358979323846264338327950288"), "e": Decimal(1).exp(_CONTEXT)}
_FUNCTIONS = ("sqrt", "abs", "round")
_MEASURES = {
    "length": {"mm 毫米": "0.001", "cm 厘米": "0.01", "m 米": "1", "km 千米 公里": "1000", "ft": "0.3048"},
    "mass": {"mg 毫克": "0.001", "g 克": "1", "斤": "500", "kg 千克 公斤": "1000", "lb": "453.59237"},
    "time": {"s 秒": "1", "min minute minutes 分钟": "60", "h hour hours 小时": "3600", "day days 天": "86400"},
}
_SIZES = {
    unit: (measure, Decimal(size))
    for measure, sizes in _MEASURES.items()
    for units, size in sizes.items()
    for unit in units.split()
}


@dataclass(frozen=True)
class _Amount:
    value: Decimal
    units: dict[str, int] = field(default_factory=dict)
    """Each with its power."""

    def in_units_of(self, other: "_Amount") -> "_Amount":
        converted = _Amount(self.value)
        for unit, power in self.units.items():
            alike = (each for each in other.units if {each, unit} <= _SIZES.keys())
            wanted = next((each for each in alike if _SIZES[each][0] == _SIZES[unit][0]), unit)
            ratio = _SIZES[unit][1] / _SIZES[wanted][1] if wanted != unit else Decimal(1)
            converted = converted.times(_Amount(ratio**power, {wanted: power}))
        return converted

    def times(self, other: "_Amount", sign: int = 1) -> "_Amount":
        powers = {unit: self.units.get(unit, 0) + sign * other.units.get(unit, 0) for unit in self.units | other.units}
        value = self.value * other.value if sign > 0 else self.value / other.value
        return _Amount(value, {unit: power for unit, power in powers.items() if power})

    def to_the(self, exponent: "_Amount") -> "_Amount":
        powers = {unit: power * exponent.value for unit, power in self.units.items()}
        if exponent.units or any(abs(power) > 99 or power % 1 for power in powers.values()):
            raise ToolInputError("mixed_units")
        return _Amount(self.value**exponent.value, {unit: int(power) for unit, power in powers.items() if power})


def _combined(left: _Amount, operator: str, right: _Amount) -> _Amount:
    right = right.in_units_of(left)
    if operator in "/%" and not right.value:
        raise ToolInputError("division_by_zero")
    if operator in "*/":
        return left.times(right, 1 if operator == "*" else -1)
    if right.units != left.units:
        raise ToolInputError("mixed_units")
    if operator == "%":
        return _Amount((left.value % right.value + right.value) % right.value, left.units)
    return _Amount(left.value + right.value if operator == "+" else left.value - right.value, left.units)


def _is_number(token: str) -> bool:
    return re.match(r"\.?[0-9]", token) is not None


class _Reader:
    def __init__(self, text: str) -> None:
        self._left: list[str] = ["", "", *reversed(_TOKEN.findall(text))]
        self._depth = 0

    def _take(self, *wanted: str) -> str | None:
        return self._left.pop() if self._left[-1] in wanted else None

    def _expect(self, wanted: str) -> None:
        if self._take(wanted) is None:
            raise ToolInputError("unreadable", near=self._left[-1])

    def whole(self) -> _Amount:
        amount = self._sum()
        self._expect("")
        return amount

    def _sum(self) -> _Amount:
        amount = self._product()
        while operator := self._take("+", "-"):
            amount = _combined(amount, operator, self._product())
        return amount

    def _product(self) -> _Amount:
        amount = self._signed()
        while operator := self._take("*", "/", "%"):
            amount = _combined(amount, operator, self._signed())
        return amount

    def _signed(self) -> _Amount:
        self._depth += 1
        if self._depth > DEEPEST:
            raise ToolInputError("too_long")
        if sign := self._take("+", "-"):
            amount = self._signed().times(_Amount(Decimal(f"{sign}1")))
        else:
            amount = self._operand()
            amount = amount.to_the(self._signed()) if self._take("^") else amount
        self._depth -= 1
        return amount

    def _operand(self) -> _Amount:
        if name := self._take(*_FUNCTIONS):
            return self._function(name)
        if name := self._take(*_CONSTANTS):
            return _Amount(_CONSTANTS[name])
        if _is_number(self._left[-1]):
            return self._quantity()
        self._expect("(")
        amount = self._sum()
        self._expect(")")
        return amount

    def _function(self, name: str) -> _Amount:
        self._expect("(")
        amount = self._sum()
        places = self._sum().value if name == "round" and self._take(",") else Decimal(0)
        self._expect(")")
        if name == "sqrt":
            return amount.to_the(_Amount(Decimal("0.5")))
        rounded = name == "round"
        value = (
            amount.value.quantize(Decimal(1).scaleb(-places), decimal.ROUND_HALF_UP) if rounded else abs(amount.value)
        )
        return _Amount(value, amount.units)

    def _quantity(self) -> _Amount:
        value = +Decimal(self._left.pop())
        while multiple := self._take(*_MULTIPLES):
            value *= _MULTIPLES[multiple]
        word, after = self._left[-1], self._left[-2]
        if word == "%" and not _is_number(after) and after != "(":
            self._left.pop()
            return _Amount(value / 100)
        if word in _CONSTANTS or word in _FUNCTIONS or not word.lstrip("°").isalpha():
            return _Amount(value)
        return _Amount(value).times(self._unit())

    def _unit(self) -> _Amount:
        """In 5 m^2 the power is the unit's, and in 60 km/h so is the slash."""
        unit = _Amount(Decimal(1), {self._left.pop(): 1})
        if self._take("^"):
            unit = unit.to_the(self._signed())
        if self._left[-1] == "/" and self._left[-2] in _SIZES:
            self._left.pop()
            return unit.times(self._unit(), -1)
        return unit


def _written(amount: _Amount) -> str:
    """Whole numbers in full up to 40 digits; others to 12 significant digits, but never fewer than two decimals."""
    size = amount.value.adjusted()
    value = amount.value.normalize(decimal.Context(prec=max(12, size + 3) if size < 40 else 12))
    number = f"{value:f}" if -12 < size < 40 else f"{value:e}"
    units = [(unit if abs(power) == 1 else f"{unit}^{abs(power)}", power) for unit, power in amount.units.items()]
    above = "*".join(unit for unit, power in units if power > 0)
    return f"{number if value else 0} {above}{''.join(f'/{unit}' for unit, power in units if power < 0)}".strip()


def calculate(expression: str) -> str:
    if len(expression) > LONGEST:
        raise ToolInputError("too_long")
    # NFKC alone would read 5² as 52.
    powers = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", expression)
    text = unicodedata.normalize("NFKC", powers)
    for spelling, ours in _SPELLINGS:
        text = re.sub(spelling, ours, text)
    try:
        with decimal.localcontext(_CONTEXT):
            amount = _Reader(text).whole()
            if not amount.value.is_finite():
                raise ToolInputError("division_by_zero")
            return _written(amount)
    except decimal.DecimalException as error:
        raise ToolInputError("out_of_range") from error
