import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from react_core.common.errors import LabError
from react_core.datasets import catalog
from react_core.datasets.catalog import datasets, open_dataset, write_dataset
from react_core.datasets.offline_wiki import Article
from react_core.datasets.readers import numpy_columns
from react_core.files.packs import fetch
from react_core.trace import Question

PAPERS_FIRST = [3687, 6238, 5388, 3522, 3824]


def ready():
    return [info.name for info in datasets() if info.ready]


def questions(*texts):
    return (Question(text=text) for text in texts)


def test_listing_writes_nothing_and_a_missing_pack_names_its_command(home):
    assert ready() == ["starter", "starter-claims", "starter-zh", "toolbox", "alfworld", "webshop"]
    with pytest.raises(LabError, match="`react-lab fetch fever`"):
        open_dataset("fever")
    assert not home.exists()


@pytest.mark.parametrize(("name", "task", "size"), [("hotpotqa", "qa", 7405), ("fever", "claim", 9999)])
def test_the_papers_datasets_and_sample(mirror, name, task, size):
    fetch(name)
    assert name in ready()
    dataset = open_dataset(name)
    assert (len(dataset), dataset.wiki) == (size, None)
    assert dataset.sample(5) == PAPERS_FIRST != dataset.sample(5, seed=1)
    assert max(dataset.sample(7405)) == 7404
    assert sorted(dataset.sample(20_000)) == list(range(size))
    last = dataset.question(size - 1)
    assert (last.dataset, last.task, last.index) == (name, task, size - 1) and last.gold


def test_an_index_means_the_same_question_as_in_the_papers_logs(mirror):
    fetch("hotpotqa")
    question = open_dataset("hotpotqa").question(3687)
    assert (question.gold, question.kind) == ("Beyond the Clouds", "bridge")


def test_hotpotqa_offline(mirror):
    fetch("hotpotqa-offline")
    dataset = open_dataset("hotpotqa-offline")
    facts = [fact for question in dataset.search("", limit=200) for fact in question.facts]
    assert (len(dataset), len(facts)) == (100, 249)
    wiki = dataset.wiki
    assert all(fact.sentence in wiki.page(fact.title).sentences for fact in facts)
    with closing(sqlite3.connect(dataset.file)) as database:
        assert database.execute("SELECT count(*) FROM articles").fetchone() == (1000,)


def test_numpy_reprs_are_parsed_and_never_run():
    cell = r"""{'a': array([array(['it\'s [1]', "b's\xa0"], dtype=object)  , array([], dtype=object)]),
        'n': array([0, 12], dtype=int32) + exit()}"""
    assert numpy_columns(cell) == {"a": [["it's [1]", "b's\xa0"], []], "n": [0, 12]}


def test_search_matches_every_word_literally_in_any_case():
    dataset = write_dataset("mine", "qa", "", questions("Who wrote BOLÉRO?", "Is it 100% true?", "北京在哪里", "Who?"))
    found = {
        text: [each.index for each in dataset.search(text)] for text in ("boléro who", "%", "北京", "' OR 1", "who")
    }
    assert found == {"boléro who": [0], "%": [1], "北京": [2], "' OR 1": [], "who": [0, 3]}
    assert len(dataset.search("", limit=2)) == 2


@pytest.mark.parametrize("index", [-1, 49, 10**30])
def test_an_index_out_of_range(index):
    with pytest.raises(LabError, match="from 0 to 48"):
        open_dataset("starter").question(index)


def test_an_empty_sample_is_refused():
    with pytest.raises(LabError, match="at least 1"):
        open_dataset("starter").sample(0)


@pytest.mark.parametrize("name", ["nope", "../starter", "", "a\nb", "x" * 300])
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(LabError, match="Choose from: starter, "):
        open_dataset(name)


def test_a_written_dataset_is_listed_with_its_wiki():
    write_dataset("题目", "claim", "Me", questions("Oslo is cold."), iter([Article("Oslo", ("Oslo is cold.",))]))
    assert (datasets()[-1].name, datasets()[-1].credit) == ("题目", "Me")
    dataset = open_dataset("题目")
    assert dataset.question(0) == Question(text="Oslo is cold.", task="claim", dataset="题目", index=0)
    assert dataset.wiki.page("oslo").title == "Oslo"


def test_a_failed_write_leaves_the_old_file(home):
    def broken():
        yield Article("Oslo", ("Cold.",))
        raise LabError("Bad article.")

    write_dataset("mine", "qa", "", questions("Old?"))
    for name, texts, articles in [("mine", ["New?"], broken()), ("mine", [], ()), ("../out", ["New?"], ())]:
        with pytest.raises(LabError):
            write_dataset(name, "qa", "", questions(*texts), articles)
    assert open_dataset("mine").question(0).text == "Old?"
    assert [path.name for path in home.rglob("*")] == ["datasets", "mine.sqlite"]


def test_damaged_and_newer_files_are_refused_by_name():
    write_dataset("damaged", "qa", "", questions("Why?")).file.write_text("not a database")
    with closing(sqlite3.connect(write_dataset("newer", "qa", "", questions("Why?")).file)) as database:
        database.execute("PRAGMA user_version = 99")
    assert ready() == ["starter", "starter-claims", "starter-zh", "toolbox", "alfworld", "webshop"]
    with pytest.raises(LabError, match="missing or damaged"):
        open_dataset("damaged")
    with pytest.raises(LabError, match="format 99, from a newer release"):
        open_dataset("newer")


def test_a_built_in_is_rebuilt_only_when_its_source_changes_or_it_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setattr(catalog, "STARTER", shutil.copytree(catalog.STARTER, tmp_path / "starter"))
    file = open_dataset("starter").file
    written = file.stat().st_mtime_ns
    assert open_dataset("starter").file.stat().st_mtime_ns == written
    source = catalog.STARTER / "questions.jsonl"
    source.write_bytes(source.read_bytes().splitlines()[0])
    assert len(open_dataset("starter")) == 1
    file.write_text("not a database")
    assert open_dataset("starter").question(0).gold == "Odense"


def test_first_use_from_several_threads():
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda _: open_dataset("starter").question(0).gold, range(6))) == {"Odense"}
