"""Reads a folder of official games, and keeps a copy of each, so that the folder can go.

Every `.tw-pddl` file that is sound and solvable is taken. The kinds of game are put, clean, heat, cool, examine and
two-object.
"""

# not translated: the whole file. Only the command line imports a folder.

import gzip
import json
import re
import zlib
from functools import lru_cache
from pathlib import Path

from react_core.common.errors import LabError
from react_core.common.paths import atomically, home, make_folder
from react_core.common.progress import Watcher
from react_core.envs.alfworld.games import Game
from react_core.files.problems import Problem, Problems
from react_core.trace import Question

_PARTS = ("pddl_domain", "grammar", "pddl_problem")


def _copy_of(game_id: str) -> Path:
    return home() / "alfworld" / "games" / f"{game_id}.json.gz"


@lru_cache(32)
def _read_copy(file: Path) -> Game:
    return Game(json.loads(gzip.decompress(file.read_bytes())))


def stored_game(game_id: str) -> Game | None:
    try:
        return _read_copy(_copy_of(game_id)) if re.fullmatch("[0-9a-f]{16}", game_id) else None
    except (OSError, ValueError, EOFError, zlib.error):
        return None


def _game_in(file: Path) -> Game:
    try:
        record = json.loads(file.read_bytes())
    except OSError as error:
        raise LabError(f"cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise LabError("is not whole JSON.") from error
    if not isinstance(record, dict) or not all(isinstance(record.get(part), str) for part in _PARTS):
        raise LabError(f"lacks one of {', '.join(_PARTS)}.")
    if record.get("solvable") is False:
        raise LabError("is marked as not solvable.")
    game = Game({part: record[part] for part in _PARTS})
    if not game.goal or not game.receptacles:
        raise LabError("names no goal or no receptacles.")
    return game


def folder_questions(folder: Path, problems: Problems, watcher: Watcher) -> list[Question]:
    files = sorted(folder.rglob("*.tw-pddl"))
    questions: dict[str, Question] = {}
    for number, file in enumerate(files):
        watcher.check()
        watcher.on_note("Reading the games", number / len(files))
        name = file.relative_to(folder).as_posix().encode(errors="replace").decode()
        try:
            game = _game_in(file)
            if game.id in questions:
                raise LabError(f"is the same game as {questions[game.id].details['game']}.")
        except LabError as error:
            problems.add(Problem(0, f"{name} {error}"))
            continue
        make_folder(_copy_of(game.id).parent)
        with atomically(_copy_of(game.id)) as scratch:
            scratch.write_bytes(gzip.compress(json.dumps(game.definition).encode()))
        questions[game.id] = game.question(name)
    return list(questions.values())
