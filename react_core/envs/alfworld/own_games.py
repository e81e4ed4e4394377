"""Writes PDDL problems for the rooms and goals of a file such as data/alfworld/games.toml."""

# not translated: the whole file. It writes PDDL.

import tomllib
from collections import Counter
from functools import cache
from typing import Any

from react_core.common.paths import DATA
from react_core.envs.alfworld.games import Game

SHIPPED = DATA / "alfworld" / "games.toml"
_OPENABLE = ("cabinet", "drawer", "fridge", "microwave", "safe")
_LAMP = "desklamp"
_STATES = {"clean": "(isClean ?o)", "heat": "(isHot ?o)", "cool": "(isCool ?o)"}
_NAMED_BY_THE_DOMAIN = {"otype": {"knife", "butterknife"}, "rtype": {"sink", "sinkbasin", "microwave", "fridge"}}


def _id(kind: str, number: int) -> str:
    """The engine numbers ids downwards, and makes a sinkbasin of a sink whose id holds `basin`."""
    return f"{kind.removesuffix('basin')}_bar_{99 - number}" + "_bar_basin" * kind.endswith("basin")


def _goal(kind: str, thing: str, target: str) -> str:
    if kind == "examine":
        held = f"(exists (?o - object) (and (objectType ?o {thing}Type) (holds agent1 ?o)))"
        lit = f"(objectType ?t {target}Type) (isToggled ?t) (inReceptacle ?t ?r)"
        here = "(receptacleAtLocation ?r ?l) (atLocation agent1 ?l)"
        return f"(and {held} (exists (?t - object ?r - receptacle ?l - location) (and {lit} {here})))"
    placed = f"(objectType ?o {thing}Type) (inReceptacle ?o ?r)"
    more = _STATES.get(kind, "")
    if kind == "two-object":
        more = f"(exists (?p - object) (and (not (= ?o ?p)) {placed.replace('?o', '?p')}))"
    return f"(exists (?r - receptacle ?o - object) (and (receptacleType ?r {target}Type) {placed} {more}))"


def _problem(room: dict[str, list[str]], goal: str) -> str:
    things, types = Counter[str](), {sort: set(names) for sort, names in _NAMED_BY_THE_DOMAIN.items()}
    objects, facts = ["agent1 - agent", "loc_bar_start - location"], ["(atLocation agent1 loc_bar_start)"]
    for name, contents in room.items():
        kind, number = name.split()
        holder, place = _id(kind, int(number)), f"loc_bar_{len(objects)}"
        types["rtype"].add(kind)
        objects += [f"{holder} - receptacle", f"{place} - location"]
        facts += [f"(receptacleType {holder} {kind}Type)", f"(receptacleAtLocation {holder} {place})"]
        facts += [f"(openable {holder})"] * (kind in _OPENABLE)
        for thing in contents:
            things[thing] += 1
            each = _id(thing, things[thing])
            objects.append(f"{each} - object")
            facts += [f"(objectType {each} {thing}Type)", f"(inReceptacle {each} {holder})"]
            uses = ["toggleable"] if thing == _LAMP else ["pickupable", "cleanable", "heatable", "coolable"]
            facts += [f"(objectAtLocation {each} {place})", *(f"({use} {each})" for use in uses)]
    types["otype"] |= set(things)
    objects += [f"{name}Type - {sort}" for sort, names in types.items() for name in sorted(names)]
    holders = sorted({name.split()[0] for name in room})
    facts += [f"(canContain {holder}Type {thing}Type)" for holder in holders for thing in things if thing != _LAMP]
    parts = f"(:objects {' '.join(objects)})\n(:init {' '.join(facts)})\n(:goal {goal})"
    return f"(define (problem own) (:domain alfred)\n{parts})\n"


def game_in(room: dict[str, list[str]], task: dict[str, Any]) -> Game:
    return Game(
        {"pddl_problem": _problem(room, _goal(task["kind"], task["thing"], task["target"])), "goal": task["goal"]}
    )


@cache
def own_games() -> dict[str, Game]:
    listed = tomllib.loads(SHIPPED.read_text(encoding="utf-8"))
    return {name: game_in(listed["rooms"][task["room"]], task) for name, task in listed["games"].items()}
