"""update: extract the messages into the catalogues. check: what is untranslated, stale or misused. prose: what may
have been left unwrapped; a comment `not translated` on or above its line excuses it."""

import argparse

from scripts.messages.areas import AREAS
from scripts.messages.catalogues import agreed, problems, unwrapped, update

parser = argparse.ArgumentParser(prog="python -m scripts.messages", description=__doc__)
parser.add_argument("command", choices=["update", "check", "prose"])
parser.add_argument("area", nargs="?", choices=AREAS, help="All, if none is given.")
asked = parser.parse_args()
areas = [asked.area] if asked.area else sorted(AREAS)
if asked.command == "update":
    for area in areas:
        update(area)
known = agreed()
found = [each for area in areas for each in (unwrapped(area) if asked.command == "prose" else problems(area, known))]
print(*found, f"{len(found)} to do.", sep="\n")
raise SystemExit(bool(found) and asked.command != "update")
