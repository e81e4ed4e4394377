"""A small WebShop server on the lab's own search and reward.

It has the real one's routes, sessions and errors, and its pages have the real ones' structure and slips.
"""

import threading
from ast import literal_eval
from contextlib import suppress
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pprint import pformat
from urllib.parse import unquote, urlsplit

from react_core.envs.webshop.own_shop import own_catalogue, own_shop
from react_core.envs.webshop.products import Goal
from react_core.envs.webshop.reward import judge, type_match


def tag(name, text, attributes=""):
    return f"<{name} {attributes}>{escape(str(text))}</{name}>\n"


def buttons(*names):
    return "".join(f"<form>{tag('button', name)}</form>" for name in names)


def heading(instruction):
    return f'<div id="instruction-text">\n<h4>Instruction: <br>{escape(instruction)}</h4>\n</div>'


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        # As under WSGI, the path is unquoted before it is split.
        parts = unquote(urlsplit(self.path).path).split("/")[1:]
        self.server.paths.append(parts)
        status, pieces = self.server.fault or self.server.answer(parts)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        with suppress(ConnectionError):
            for piece in pieces:
                self.wfile.write(piece.encode())


class StandInShop:
    def __init__(self, questions=None, catalogue=None):
        self.catalogue = catalogue or own_catalogue()
        self.goals = [(each.text, Goal(**each.details["goal"])) for each in questions or own_shop().questions[:3]]
        self.paths, self.queries, self.purchases, self.port = [], [], [], 0
        self.receipts = True

    def start(self):
        self.sessions = {}
        self.http = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
        self.http.paths, self.http.answer, self.http.fault = self.paths, self.answer, None
        self.port = self.http.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self.http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def stop(self, *_):
        self.http.shutdown()
        self.http.server_close()

    __enter__, __exit__ = start, stop

    def redraw(self, number, cap):
        text, goal = self.goals[number]
        self.goals[number] = text.replace(f"{goal.cap:.2f} dollars", f"{cap:.2f} dollars"), goal.but(cap=cap)

    def answer(self, parts):
        route, *values = parts if len(parts) > 1 else ["start", *parts]
        sizes = {"start": 1, "search_results": 3, "item_page": 5, "item_sub_page": 6, "done": 3}
        if sizes.get(route) != len(values) or not all(values):
            return 404, ["<h1>Not Found</h1>"]
        try:
            if route == "start":
                self.sessions.setdefault(values[0], self.goals[int(values[0].split("_")[-1])])
            body = getattr(self, f"_{route}")(*self.sessions[values[0]], *values)
        except (LookupError, ValueError, SyntaxError):
            return 500, ["<h1>Internal Server Error</h1>"]
        head = '<head><link rel="icon"><title>Shop</title></head>'
        return 200, [f"<!DOCTYPE html><html>{head}<body><!-- A note -->{body}</body><script>a < b</script></html>"]

    def _start(self, text, goal, session):
        return tag("h2", "WebShop") + heading(text) + "<form><input><button><i></i>Search</button></form>"

    def _search_results(self, text, goal, session, keywords, page):
        self.queries.append(" ".join(literal_eval(keywords)) if keywords.startswith("[") else keywords)
        hits = self.catalogue.search(self.queries[-1])
        rows = (
            f'<div><img><h4><a class="product-link">{each.asin}</a></h5>\n<h4>{escape(each.title)}</h5>\n'
            f"<div><h5>{each.price_tag}</h6></div></div>"
            for each in map(self.catalogue.product, hits[:10])
        )
        count = tag("h3", f"Page {page} (Total results: {len(hits)})")
        return heading(text) + buttons("Back to Search") + count + buttons("Next >") + "".join(rows)

    def _item_page(self, text, goal, session, asin, keywords, page, options):
        literal_eval(options)
        product = self.catalogue.product(asin)
        groups = "".join(
            f"<div>{tag('h4', name)}{''.join('<input>' + tag('label', value) for value in values)}</div>"
            for name, values in product.options.items()
        )
        about = tag("h2", product.title) + tag("h4", f"Price: {product.price_tag}") + tag("h4", "Rating: N.A.")
        ways = buttons("Description", "Features", "Reviews", "Buy Now")
        return heading(text) + buttons("Back to Search", "< Prev") + groups + about + ways

    def _item_sub_page(self, text, goal, session, asin, keywords, page, part, options):
        product = self.catalogue.product(asin)
        lines = {"Description": [product.description], "Features": [f" {each}" for each in product.features]}
        return heading(text) + buttons("Back to Search", "< Prev") + "".join(tag("p", x) for x in lines.get(part, ()))

    def _done(self, text, goal, session, asin, options):
        chosen, meant, bought = literal_eval(options), self.catalogue.product(goal.asin), self.catalogue.product(asin)
        self.purchases.append((session, asin, chosen))
        reward, requirements = judge(goal, meant, bought, chosen.values())
        shares = {"r_type": type_match(bought, meant), "r_price": requirements[-1].met}
        for name, kind in (("r_att", "attribute"), ("r_option", "option")):
            if met := [each.met for each in requirements if each.kind == kind]:
                shares[name] = sum(met) / len(met)
        target = {"options": list(goal.options), "attrs": list(goal.attributes), "price": goal.cap}
        target |= {"instruction-text": text, "query": meant.query}
        unseen = f'<h4 id="goal-asin">asin{tag("pre", goal.asin)}</p>' + "".join(
            f'<h4 id="goal-{name}">{name}{tag("pre", value)}</h4>' for name, value in target.items()
        )
        receipt = f'<div>{unseen}</div><h4 hidden>Parts <div id="reward_info">{tag("pre", pformat(shares))}</div></h4>'
        return receipt * self.receipts + f'<h3 id="reward">Your score (min 0.0, max 1.0){tag("pre", reward)}</h3>'
