"""Wikipedia, or any other MediaWiki site, behind a disk cache."""

import re
from collections.abc import Collection
from urllib.parse import urlsplit

from react_core.common.errors import LabError, WikiOutage, one_line
from react_core.common.language import _
from react_core.common.paths import DATA
from react_core.datasets.sentences import split_sentences
from react_core.datasets.wiki import Page
from react_core.envs.wiki import api
from react_core.envs.wiki.cache import Cache, CachedSearch

_HOST = re.compile(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9a-f:]+")
_HEADING = re.compile(r"^==.*==[ \t]*$", re.MULTILINE)
# An extract gives a formula's symbols an indented line each, and then its TeX.
_FORMULA = re.compile(r" ?\n(?:  .*\n){1,2000}? +\{\\(?:display|text)style (.*)\}\n *\n?")
# The search engine's operators: phrases, wildcards, `keyword:` filters and negation.
_SEARCH_SYNTAX = re.compile(r'["*?~:!\\|\x00-\x1f\ud800-\udfff]|(?<!\w)-')
_NEVER_IN_A_TITLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")
_LONGEST_TITLE = 255
_LONGEST_QUERY = 300
# The site's own "Go" match. Asking by `titles` would be case-sensitive, and would split at `|`.
_PAGE = {
    "generator": "search",
    "gsrwhat": "nearmatch",
    "redirects": "1",
    "prop": "extracts|info|pageprops",
    "inprop": "url",
    "ppprop": "disambiguation",
    "explaintext": "1",
}
_SEARCH = {"list": "search", "srwhat": "text", "srlimit": "6", "srprop": "", "srinfo": "suggestion"}


def api_url(choice: str) -> str:
    """The API of `live` (English Wikipedia), of a language's Wikipedia, or at an http(s) URL."""
    choice = choice.strip()
    language = "en" if choice.lower() == "live" else choice.lower()
    if language in (DATA / "wikipedias.txt").read_text("ascii").split():
        return f"https://{language}.wikipedia.org/w/api.php"
    if not is_web_address(choice):
        raise LabError(
            _(
                "There is no wiki “{choice}”. Choose offline, live, a language code such as de, an API URL such as "
                "https://en.wikipedia.org/w/api.php, or the name of a folder that you imported.",
                choice=one_line(choice, 80),
            )
        )
    if urlsplit(choice).username is not None:
        raise LabError(_("The wiki's URL holds a login, which would be stored with every run. Put it in ~/.netrc."))
    return choice


def is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        addressed = parts.scheme in ("http", "https") and parts.port != 0 and _HOST.fullmatch(parts.hostname or "")
    except ValueError:
        return False
    return bool(addressed) and text.isprintable() and " " not in text


class LiveWiki:
    def __init__(self, api_url: str, root_id: str, opened: Collection[str] = ()) -> None:
        """For one run: see Cache."""
        self._url = api_url
        self._cache = Cache(api_url, root_id, opened)

    def page(self, title: str) -> Page | None:
        title = " ".join(title.split())
        if not title or _NEVER_IN_A_TITLE.search(title) or len(title.encode()) > _LONGEST_TITLE:
            return None
        if kept := self._cache.kept("page", title):
            return kept.page
        if (answer := self._cache.recent("page", title)) is None:
            answer = CachedSearch(page=self._fetch(title) or self._in_other_case(title), titles=())
            for name in {title, answer.page.title if answer.page else title}:
                self._cache.share("page", name, answer)
        if (page := answer.page) and page.title != title:
            # A Lookup asks by the page's own title, and must read the text that any redirect to it opened.
            earlier = self._cache.kept("page", page.title)
            answer = earlier if earlier and earlier.page else answer
            self._cache.keep("page", page.title, answer)
        self._cache.keep("page", title, answer)
        return answer.page

    def similar(self, query: str) -> list[str]:
        # Lower case, because AND, OR and NOT are operators too.
        words = " ".join(_SEARCH_SYNTAX.sub(" ", query.lower()[:_LONGEST_QUERY]).split())
        if not any(map(str.isalnum, words)):
            return []
        if kept := self._cache.kept("similar", words):
            return list(kept.titles)
        if (answer := self._cache.recent("similar", words)) is None:
            found = api.query(self._url, {**_SEARCH, "srsearch": words})
            if not found.search and found.searchinfo and found.searchinfo.suggestion:
                found = api.query(self._url, {**_SEARCH, "srsearch": found.searchinfo.suggestion})
            answer = CachedSearch(page=None, titles=tuple(hit.title for hit in found.search[:6]))
            self._cache.share("similar", words, answer)
        self._cache.keep("similar", words, answer)
        return list(answer.titles)

    def _in_other_case(self, title: str) -> Page | None:
        """A plain MediaWiki tries only a few letter cases. A miss needs the similar titles anyway."""
        same = next((each for each in self.similar(title) if each.casefold() == title.casefold()), None)
        return self._fetch(same) if same else None

    def _fetch(self, title: str) -> Page | None:
        # Chinese pages are stored in a mix of both scripts.
        script = {"variant": "zh-cn"} if urlsplit(self._url).netloc.startswith("zh.") else {}
        pages = api.query(self._url, {**_PAGE, **script, "gsrsearch": title}).pages
        # Negative ids stand for pages that don't exist, such as the target of a broken redirect.
        entry = next((entry for id, entry in pages.items() if not id.startswith("-")), None)
        if entry is None:
            return None
        disambiguation = "disambiguation" in entry.pageprops
        if entry.extract is None and not disambiguation:
            raise WikiOutage(
                _(
                    "The wiki at {host} sent no page text: it needs the TextExtracts extension. "
                    "Choose another wiki, or use the offline wiki (--wiki offline).",
                    host=urlsplit(self._url).netloc,
                )
            )
        sentences = tuple(split_sentences(_HEADING.sub("", _FORMULA.sub(r" \1", entry.extract or ""))))
        # Sites without the Disambiguator extension set no flag.
        disambiguation |= bool(sentences) and sentences[0].endswith(("may refer to:", "may also refer to:"))
        url = f"{urlsplit(self._url).scheme}:{entry.fullurl}" if entry.fullurl.startswith("//") else entry.fullurl
        return Page(entry.title, sentences, url if is_web_address(url) else None, disambiguation)
