import random
from datetime import UTC, datetime

import pytest

from react_core.common.errors import LabError
from react_core.common.prompt_templates import table_of
from react_core.envs.toolbox.calculator import calculate
from react_core.envs.toolbox.own_tools import use_tools
from react_core.envs.toolbox.words import ToolInputError
from react_core.scoring.scorers import exact_match, token_f1
from tests.envs.toolbox.support import begun, effect_of

SUMS = {
    "180cm * 2": "360 cm",
    "180cm,*,2": "360 cm",
    "１８０厘米，×，２": "360 厘米",
    "180乘以2": "360",
    "1.8m + 20cm": "2 m",
    "16.2m / 45cm": "36",
    "150km / 60km/h": "2.5 h",
    "3m * 4m": "12 m^2",
    "5 m² * 2": "10 m^2",
    "5²": "25",
    "0.1 + 0.2": "0.3",
    "1/3": "0.333333333333",
    "1/3*3": "1",
    "-2^2": "-4",
    "2^3^2": "512",
    "2**100": "1267650600228229401496703205376",
    "1,234,567 + 1": "1234568",
    "100,+,200": "300",
    "5,*,-2": "-10",
    "15% of 80": "12",
    "-7 % 3": "2",
    "3万 / 2": "15000",
    "12 x 3 =": "36",
    "round(sqrt(2), 2)": "1.41",
    "1e3 + 1": "1001",
}
REFUSED = {
    "9**9**9**9": "out_of_range",
    "1e9999": "out_of_range",
    "sqrt(-1)": "out_of_range",
    "1/0": "division_by_zero",
    "0^-1": "division_by_zero",
    "1kg + 1m": "mixed_units",
    "(" * 200 + "1" + ")" * 200: "too_long",
    "1+" * 300 + "1": "too_long",
    "__import__('os')": "unreadable",
    "height * 2": "unreadable",
    "2 +": "unreadable",
}


@pytest.mark.parametrize(("expression", "result"), SUMS.items())
def test_the_calculator_is_right(expression, result):
    assert calculate(expression) == result


@pytest.mark.parametrize(("expression", "cause"), REFUSED.items(), ids=lambda text: text[:16])
def test_the_calculator_refuses(expression, cause):
    with pytest.raises(ToolInputError, match=cause):
        calculate(expression)


def test_the_calculator_answers_or_refuses_any_jumble():
    pieces = [*"0129.+-*/^%(),e ²万", "cm", "km/h", "sqrt(", "round(", "1e999", "pi"]
    draw, answered = random.Random(1), 0
    for _ in range(3000):
        try:
            answered += bool(calculate("".join(draw.choices(pieces, k=draw.randint(1, 8)))))
        except ToolInputError as misuse:
            assert misuse.key in table_of("toolbox/en")
    assert answered > 100


def test_both_languages_have_every_phrase():
    english, chinese = table_of("toolbox/en"), table_of("toolbox/zh")
    assert english.keys() == chinese.keys()
    assert all(english[part].keys() == chinese[part].keys() for part in ("tools", "skies"))


def test_the_clock_is_real():
    before = datetime.now(UTC).replace(microsecond=0)
    day, time, _, zone = effect_of("Clock[shanghai]").observation.split()
    assert zone == "UTC+08:00"
    assert before <= datetime.fromisoformat(f"{day}T{time}+08:00") <= datetime.now(UTC)
    assert "when this turn was taken" in effect_of("Clock[]").note
    assert effect_of("Clock[Atlantis]").observation.startswith("Could not find")


def test_chinese_search_and_scoring():
    assert effect_of("搜索[诗仙]", prompt="chinese").observation.startswith("李白是唐朝的诗人，字太白。他生于")
    assert "相近的条目：李白" in (missed := effect_of("搜索[诗人李白]", prompt="chinese").observation)
    assert "请照抄" in missed and effect_of("Search[Eiffel height]").observation.endswith("as it is written.")
    assert effect_of("Search[zzqx]").observation.endswith("Similar: [].")
    assert exact_match("《唐 朝》。", "唐朝") and exact_match("６２２。", "622") and not exact_match("宋朝", "唐朝")
    assert token_f1("唐代", "唐朝") == 0.5


def test_weather_holds_only_what_the_service_said(services):
    assert effect_of("Weather[Lyon]").observation == (
        "Lyon, France at 2030-01-01 09:00: light rain, 4.5 °C, wind 12.0 km/h. 2030-01-01: overcast, -1.0 to 6.0 °C."
    )
    assert services.seen[1][1].items() >= {"latitude": "45.75", "longitude": "4.85", "timezone": "auto"}.items()
    assert "小雨" in effect_of("天气[里昂]", prompt="chinese").observation
    assert effect_of("Weather[Atlantis]").observation.startswith("Could not find the place")


@pytest.mark.parametrize(
    "arguments", ["Lyon，Geneva", "destination='Geneva', origin=Lyon", '{"from": "Lyon", "to": "Geneva"}']
)
def test_a_route_is_asked_for_with_longitude_first(services, arguments):
    seen = effect_of(f"Route[{arguments}]").observation
    assert seen == "By car from Lyon, France to Geneva, Switzerland: 149.5 km, about 105 minutes."
    assert services.seen[-1][0] == "/route/v1/driving/4.85000,45.75000;6.15000,46.20000"


def test_routes_that_cannot_be_given():
    assert effect_of('Route[Lyon, "Geneva, Illinois"]').observation.startswith("Could not find a road")
    assert effect_of("Route[Lyon]").rejected and effect_of("Route[a, b, c]").rejected


@pytest.mark.parametrize("fault", ["drop", (429, {}), (200, "<html>Log in</html>"), (200, {}), (400, {"error": True})])
def test_a_failing_service_asks_the_person_and_tells_the_model_nothing(services, fault):
    services.fault = fault
    effect = effect_of("Weather[Lyon]")
    assert effect.observation is None and services.url.removeprefix("http://") in effect.asking


@pytest.mark.parametrize("prompt", ["english", "langchain", "chinese"])
def test_a_tool_that_is_off_leaves_the_prompt_and_is_refused(prompt):
    off = begun(prompt=prompt, without=("calculator",)).prompts["react"]
    text = off.instruction + off.examples
    assert "Calculator" not in text and "计算器" not in text and off.examples.count("\n\n") == 1
    assert effect_of("计算器[1+1]", prompt=prompt, without=("calculator",)).rejected
    with pytest.raises(LabError, match="no tool 'abacus'"):
        begun(without=("abacus",))


def test_own_tools_get_typed_arguments_and_may_fail(tmp_path):
    file = tmp_path / "own.py"
    source = 'from os.path import join\ndef share(total: float, people: int = 2):\n  "Splits."\n  return total / people'
    file.write_text(f"from __future__ import annotations\n{source}")
    use_tools(file)
    assert "- share[total: float, people: int]: Splits.\n" in begun().prompts["react"].instruction
    assert [effect_of(f"share[{given}]").observation[:12] for given in ("9", "9, 3", "9, 0", "much")] == [
        "4.5",
        "3.0",
        "Error: ZeroD",
        "Error: total",
    ]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def f(x: int): pass", "no docstring"),
        ('def f(x): "Does."', "typed parameter"),
        ('def finish(x: int): "Does."', "is taken"),
        ("def f(:", "SyntaxError"),
        ("raise SystemExit", "cannot be run"),
        ("", "holds no tool"),
    ],
)
def test_a_bad_tool_file_is_refused(tmp_path, source, cause):
    (tmp_path / "own.py").write_text(source)
    with pytest.raises(LabError, match=cause):
        use_tools(tmp_path / "own.py")
