"""The open page's parameters, and widgets whose value lives in them, so that every view has a URL.

Streamlit adds an entry to the browser's history at every write to `st.query_params`. For Back to undo one action, an
action calls `set_address` once, and whatever a page fills in while it draws goes through `replace_address`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from pages.components.captions import distinct
from pages.components.links import AppPage

Query = dict[str, list[str]]
_ADDRESS = "address"


@dataclass
class Address:
    page: AppPage[Any]
    asked: Query
    """As Streamlit has it."""
    shown: Query
    """With what the page has filled in, and without what it does not read."""

    def values(self, name: str) -> list[str]:
        assert name in self.page.parameters, f"links.py gives {self.page.title} no parameter {name}"
        return self.shown.get(name, [])


def current_address(page: AppPage[Any] | None = None) -> Address:
    """The menu names the page, before it runs it."""
    asked = {name: st.query_params.get_all(name) for name in st.query_params}
    address: Address = st.session_state.get(_ADDRESS)  # type: ignore[assignment]
    page = page or address.page
    if not address or address.page is not page or address.asked != asked:
        shown = {name: values for name, values in asked.items() if name in page.parameters}
        address = st.session_state[_ADDRESS] = Address(page, asked, shown)
    return address


def parameters(name: str) -> list[str]:
    """The values of a parameter that can be repeated."""
    return current_address().values(name)


def parameter(name: str, default: str = "") -> str:
    return (parameters(name) or [default])[-1]


def replace_address(**values: object) -> bool:
    """Changes the present entry of the history. None removes a parameter, a list repeats it. True if any differed."""
    address, differed = current_address(), False
    for name, value in values.items():
        texts = [] if value is None else value if isinstance(value, list) else [str(value)]
        differed |= texts != address.values(name)
        address.shown = {each: given for each, given in (address.shown | {name: texts}).items() if given}
    return differed


def set_address(**values: object) -> None:
    """Like `replace_address`, but as a new entry."""
    if replace_address(**values):
        st.query_params.from_dict(current_address().shown)


def listed(name: str) -> list[str]:
    """The values of a parameter such as `runs=a,,c`, in which places matter."""
    return [each.strip() for each in text.split(",")] if (text := parameter(name)) else []


def joined(values: Sequence[str]) -> str | None:
    return ",".join(values).rstrip(",") or None


def with_place(name: str, place: int, value: str) -> str | None:
    """A listed parameter, with one place changed."""
    values = listed(name)
    values += [""] * (place + 1 - len(values))
    values[place] = value
    return joined(values)


def set_listed(name: str, place: int, value: str) -> None:
    set_address(**{name: with_place(name, place, value)})


def number_in_address(name: str, default: int = 0) -> int:
    text = parameter(name)
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else default


def widget_key(name: str) -> str:
    """With the page, since two pages can give one name different meanings."""
    return f"address:{current_address().page.path}:{name}"


def on_this_page(callback: Callable[[], None]) -> Callable[[], None]:
    """For an `on_change` that uses the address: after Back, Streamlit can call it once the next page has begun."""
    page = current_address().page
    return lambda: callback() if current_address().page is page else None


def _bound(name: str, read: Callable[[], object], clears: Sequence[str] = ()) -> dict[str, Any]:
    """The `key` and `on_change` of a widget that shows what `read` finds in the address, and writes `name`."""
    key = widget_key(name)
    st.session_state[key] = read()

    def changed() -> None:
        # After Back, Streamlit can report a change that nobody made.
        if (value := st.session_state[key]) != read():
            set_address(**dict.fromkeys(clears), **{name: value})

    return {"key": key, "on_change": on_this_page(changed)}


def number(
    label: str, name: str, default: int, most: int, clears: Sequence[str] = (), *, least: int = 1, **settings: Any
) -> int:
    def read() -> int:
        return min(max(number_in_address(name, default), least), most)

    st.number_input(label, least, most, **_bound(name, read, clears), **settings)
    return read()


def text_box(label: str, name: str, clears: Sequence[str], **settings: Any) -> str:
    binding = _bound(name, partial(parameter, name), clears)
    return str(st.text_input(label, label_visibility="collapsed", **binding, **settings))


def choice(
    label: str,
    name: str,
    options: Mapping[str, str],
    *,
    default: str | None = None,
    clears: Sequence[str] = (),
    widget: Callable[..., Any] = st.selectbox,
    **settings: Any,
) -> str:
    """`options` maps each value to its caption. A change removes the parameters that `clears` names."""

    def read() -> str:
        return next(
            each for each in (*parameters(name)[-1:], default, *options) if each is not None and each in options
        )

    widget(label, list(options), format_func=distinct(options), **_bound(name, read, clears), **settings)
    return read()


def choices(
    label: str, name: str, options: Mapping[str, str], *, clears: Sequence[str] = (), **settings: Any
) -> list[str]:
    def read() -> list[str]:
        return [each for each in parameters(name) if each in options]

    st.multiselect(label, list(options), format_func=distinct(options), **_bound(name, read, clears), **settings)
    return read()
