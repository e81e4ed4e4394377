from react_core.services.lab import open_lab
from react_core.store.hints import hinted_runs
from react_core.store.runs import add_run
from tests.cli.commands import cli, records, refusal
from tests.diagnosis.support import acting, bad_search, served_bad_search
from tests.scripted import starter_run, to_the_end


def test_a_run_and_its_batch_share_their_forks(server):
    lab, server.answer = open_lab(), served_bad_search
    add_run(lab.db, to_the_end(starter_run(), acting(bad_search)).but(id="failed", batch="mine"))
    flags = ("--base-url", server.base_url(), "--model", "stub", "--samples", "3")
    done = cli("diagnose", "failed", "--json", *flags)
    (found,) = records(done.stdout)
    assert done.stderr.startswith("About 9 calls to stub")
    assert (found["label"], found["step"], found["calls"]) == ("search_error", 2, len(server.requests))
    assert hinted_runs(lab.db, lab.user, ["failed"])
    assert "from 0% (0% to 0%) to 100%" in " ".join(cli("diagnose", "--name", "mine", *flags).stdout.split())
    # Only the reminder is new: it shares the page's control.
    assert len(server.requests) == found["calls"] + 3
    assert "no run 'absent'" in refusal("diagnose", "absent", *flags)
