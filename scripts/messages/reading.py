"""Reads a source file for its messages, for misuse of the functions that translate, and for prose outside them."""

import ast
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from string import Formatter

from scripts.messages.areas import ROOT

# What each function's first arguments are.
FUNCTIONS = {
    "_": ("text",),
    "N_": ("text",),
    "english": ("text",),
    "ngettext": ("text", "plural"),
    "english_plural": ("text", "plural"),
    "NP_": ("context", "text"),
    "pgettext": ("context", "text"),
}
_MARKERS = ("N_", "NP_")
_AT_ONCE = ("_", "ngettext", "pgettext", "reworded")
_EXEMPTION, _FILE_EXEMPTION = "not translated", "not translated: the whole file"
_SHOWN_FIELDS = {
    "packs": ("title", "credit", "licence"),
    "presets": ("title", "tests"),
    "local_models": ("scores",),
    "prices": ("source",),
}
_SAMPLE_NOTES = "react_core/services/reports/mode_tables.py"

_PROSE = re.compile(r"[A-Za-z]{2}[,.:;]? [A-Za-z]|^\W*[A-Z][a-z]+\W*$|[A-Z][a-z]+:? \{\}|\{\} [a-z]{2}|[a-z]{2} \{\}")
_CODE = re.compile(
    r"^\s*(<style|(SELECT|CREATE|INSERT|PRAGMA|UPDATE|DELETE|DROP|BEGIN|ALTER) )"
    r"|\(\?|\\[sdwb]|^(Arrow\w+|Enter|Escape|Esc)$"
)
_READS_TEXT = re.compile(
    r"^(re|_LOG|logging)\.|\.(startswith|endswith|removeprefix|removesuffix|r?split|r?partition|execute)$"
    r"|^(TypeVar|say|_say|getattr|hasattr|AssertionError|RuntimeError)$"
)


@dataclass(frozen=True)
class Message:
    text: str
    plural: str | None = None
    context: str | None = None


@dataclass
class Reading:
    messages: list[Message] = field(default_factory=list)
    faults: list[tuple[int, str]] = field(default_factory=list)
    prose: list[tuple[int, str]] = field(default_factory=list)
    """A guess: it misses a lone word in lower case, and takes in what is meant for a model or a file."""


def placeholders(text: str) -> set[tuple[str, str, str]]:
    """Each one's name, format and conversion. Raises ValueError for a stray brace."""
    return {(name, spec or "", how or "") for _, name, spec, how in Formatter().parse(text) if name is not None}


def _is_prose(text: str) -> bool:
    return bool(_PROSE.search(re.sub(r"<[^<>]*>", "", text))) and not _CODE.search(text)


def _exempt(lines: list[str], first: int, last: int) -> bool:
    """By a comment on its lines, or on a line of its own above."""
    above = lines[first - 2].strip() if first > 1 else ""
    said = [*lines[first - 1 : last], above if above.startswith(("#", "//")) else ""]
    return any(_EXEMPTION in line for line in said)


class _PythonReader:
    def __init__(self, source: str) -> None:
        self.found, self._lines = Reading(), source.split("\n")
        tree = ast.parse(source)
        imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
        self._ours = {
            each.name for node in imports if node.module == "react_core.common.language" for each in node.names
        }
        self._visit(tree, when="import", quiet=False)

    def _fault(self, node: ast.expr | ast.arg, problem: str) -> None:
        self.found.faults.append((node.lineno, problem))

    def _message(self, call: ast.Call, name: str) -> None:
        given = dict(zip(FUNCTIONS[name], call.args, strict=False))
        texts = {role: each.value for role, each in given.items() if isinstance(each, ast.Constant)}
        for role, each in given.items():
            built = isinstance(each, ast.JoinedStr | ast.BinOp | ast.IfExp) or ".format(" in ast.unparse(each)
            if role not in texts and role != "context" and (built or name in _MARKERS):
                self._fault(call, f"{name} takes a whole message, with named placeholders")
        if len(texts) < len(FUNCTIONS[name]):
            return
        self.found.messages.append(Message(**texts))
        passed = {each.arg for each in call.keywords}
        if name not in _MARKERS and None not in passed:
            try:
                named = {each[0] for role in ("text", "plural") for each in placeholders(texts.get(role, ""))}
            except ValueError:
                named = {"{"}
            is_template = passed or "plural" in texts or any(map(str.isidentifier, named))
            if is_template and named - ({"n"} if "plural" in texts else set()) != passed:
                self._fault(call, f"the placeholders {sorted(named)} are not the values given")

    def _visit(self, node: ast.AST, when: str, quiet: bool) -> None:
        """`when` says when it runs. What is `quiet` is not shown to anybody."""
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            return
        if isinstance(node, ast.stmt):
            quiet = quiet or _exempt(self._lines, node.lineno, node.lineno)
        bound = node.arg if isinstance(node, ast.arg) else node.id if isinstance(node, ast.Name) else ""
        if bound in self._ours and not isinstance(getattr(node, "ctx", None), ast.Load):
            self._fault(node, f"this hides the function {bound}. Call a throwaway `_unused`")
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Call):
            name = ast.unparse(node.func) if isinstance(node.func, ast.Name | ast.Attribute) else ""
            if name in self._ours and name in _AT_ONCE and when != "call":
                self._fault(node, f"{name} would keep one language for everybody, at {when}. Use N_")
            if name in self._ours and name in FUNCTIONS:
                self._message(node, name)
                children = [each for each in children if each not in node.args[: len(FUNCTIONS[name])]]
            if name == "count_of" and not quiet:
                self.found.prose.append((node.lineno, f"{ast.unparse(node)} is English: use ngettext"))
            quiet = quiet or bool(_READS_TEXT.search(name))
        if isinstance(node, ast.Constant | ast.JoinedStr):
            parts = node.values if isinstance(node, ast.JoinedStr) else [node]
            text = "".join(str(each.value) if isinstance(each, ast.Constant) else "{}" for each in parts)
            is_text = isinstance(node, ast.JoinedStr) or isinstance(node.value, str)
            if is_text and not quiet and _is_prose(text) and not _exempt(self._lines, node.lineno, node.end_lineno):
                self.found.prose.append((node.lineno, text))
            children = [each.value for each in parts if isinstance(each, ast.FormattedValue)]
        is_type = isinstance(node, ast.Subscript) and ast.unparse(node.value) == "Literal"
        quiet = quiet or is_type or isinstance(node, ast.Assert)
        later = self._later(node)
        for child in children:
            if child in (getattr(node, "annotation", None), getattr(node, "returns", None)):
                continue
            is_key = isinstance(node, ast.Compare) and isinstance(child, ast.Constant)
            self._visit(child, later.get(child, when), quiet or is_key)

    @staticmethod
    def _later(node: ast.AST) -> dict[ast.AST, str]:
        if isinstance(node, ast.Lambda):
            return {node.body: "call"}
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            return {}
        cached = any(re.match(r"(st\.|lru_)?cache(?!d)", ast.unparse(each)) for each in node.decorator_list)
        keyed = any(each.arg == "language" for each in node.args.args)
        return dict.fromkeys(node.body, "its first cached call" if cached and not keyed else "call")


def _python(path: str, source: str) -> Reading:
    found = _PythonReader(source).found
    if re.fullmatch(r"pages/\w+/page\.py", path):  # A page's script runs anew for each person.
        found.faults = [each for each in found.faults if "at import" not in each[1]]
    return found


_JS_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[`{}]"""
    r"""|(?:(?<=[(\[!])|(?<=[=,:?&|>] ))/(?:\[(?:[^\]\\\n]|\\.)*\]|[^/\\\n]|\\.)+/""",
    re.DOTALL,
)
_JS_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]|\\.|\$(?!\{))*", re.DOTALL)
_JS_CALL = re.compile(r"(?<![\w.])(_|ngettext|pgettext)\(\s*$")
_JS_QUIET = re.compile(r"(\bel\(|\bfrom |[=!]== |(querySelector(All)?|matches|closest|once|box)\(|\bkind: )\s*$")


def _js_strings(source: str, place: int, strings: list[tuple[int, int, str, bool]]) -> int:
    """Adds each one's start, end, text, and whether it is a template. Returns where the enclosing braces close."""
    while token := _JS_TOKEN.search(source, place):
        place = token.end()
        if token[0] == "}":
            return place
        if token[0] == "{":
            place = _js_strings(source, place, strings)
        elif token[0] == "`":
            pieces = []
            while source[place - 1] != "`" or not pieces:
                piece = _JS_TEMPLATE_TEXT.match(source, place)
                pieces.append(piece[0])
                place = piece.end()
                place = place + 1 if source[place] == "`" else _js_strings(source, place + 2, strings)
            strings.append((token.start(), place, "{}".join(pieces), True))
        elif token[0][0] in "\"'":
            strings.append((token.start(), place, ast.literal_eval(token[0]), False))
    return len(source)


def _javascript(source: str) -> Reading:
    found, lines, strings = Reading(), source.split("\n"), []
    _js_strings(source, 0, strings)
    waiting = sorted(strings)
    while waiting:
        start, end, text, is_template = waiting.pop(0)
        line, before = source.count("\n", 0, start) + 1, source[max(start - 40, 0) : start]
        if call := _JS_CALL.search(before):
            roles, texts = FUNCTIONS[call[1]], [text]
            if len(roles) > 1 and waiting and source[end : waiting[0][0]].strip() == ",":
                _, end, second, also = waiting.pop(0)
                texts, is_template = [text, second], is_template or also
            if is_template or len(texts) < len(roles) or source[end:].lstrip()[0] not in ",)":
                found.faults.append((line, f"{call[1]} takes a whole message in quotes, with named placeholders"))
            else:
                found.messages.append(Message(**dict(zip(roles, texts, strict=True))))
        elif _is_prose(text) and not _JS_QUIET.search(before) and not _exempt(lines, line, line):
            found.prose.append((line, text))
    return found


def _html(source: str) -> Reading:
    """A Jinja template. Its words are given to it from Python."""
    blank = re.sub(
        r"(?s)<style.*?</style>|\{\{.*?\}\}|\{%.*?%\}|<[^>]*>", lambda tag: "\n" * tag[0].count("\n"), source
    )
    return Reading(prose=[(line, text) for line, text in enumerate(blank.split("\n"), 1) if _is_prose(text)])


@cache
def read_source(path: str) -> Reading:
    return read_text(path, (ROOT / path).read_text("utf-8"))


def read_text(path: str, source: str) -> Reading:
    found = _python(path, source) if path.endswith(".py") else (_javascript if path.endswith(".js") else _html)(source)
    if _FILE_EXEMPTION in source:
        found.prose.clear()
    return found


def shipped_words() -> Iterator[tuple[str, Message]]:
    """What pages show from the files in data/."""

    def read(path: str) -> dict:
        return tomllib.loads((ROOT / path).read_text("utf-8"))

    of_packs = (file.relative_to(ROOT).as_posix() for file in sorted(ROOT.glob("data/pack_labels/*.toml")))
    for path in ("data/labels.toml", *of_packs):
        for label in read(path)["label"]:
            yield from (
                (path, Message(label[name], context=f"label {label['id']}")) for name in ("title", "definition")
            )
    tables = [
        (f"data/{name}.toml", each, names)
        for name, names in _SHOWN_FIELDS.items()
        for each in read(f"data/{name}.toml").values()
    ]
    tables += [("data/paper.toml", each, tuple(each)) for each in read("data/paper.toml")["conditions"].values()]
    for file in sorted(ROOT.glob("data/model_labels/*.toml")):
        path = file.relative_to(ROOT).as_posix()
        tables += [(path, read(path), ("title",)), (_SAMPLE_NOTES, read(path), ("about",))]
    for path, table, names in tables:
        texts = (table.get(name, "") for name in names)
        yield from ((path, Message(text)) for text in texts if re.search("[a-z]{3}", text))
