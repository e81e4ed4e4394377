"""The browser's modules, under an address that changes with their content, so that browsers can keep them."""

from functools import cache

from react_core.common.catalogues import catalogue_files
from react_core.common.language import LANGUAGES
from react_core.common.paths import SHIPPED
from react_core.trace import stable_id

COMPONENTS = SHIPPED / "pages" / "components"


@cache
def modules() -> dict[str, str]:
    """By their path below pages/components."""
    files = sorted(COMPONENTS.glob("*/*.js"))
    return {file.relative_to(COMPONENTS).as_posix(): file.read_text(encoding="utf-8") for file in files}


@cache
def modules_path() -> str:
    messages = (file.read_text(encoding="utf-8") for language in LANGUAGES for file in catalogue_files(language))
    return f"api/modules/{stable_id(*modules().values(), *messages)}"
