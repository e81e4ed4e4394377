"""Another agent's run stays whole in the store and the exports, and is read as the conversation that it is."""

import json
from functools import reduce

import pytest
from pydantic import ValidationError

from pages.components.trace.view import run_view
from react_core.analysis.judge import judge
from react_core.analysis.rules import suggest
from react_core.analysis.signs import turn_signs
from react_core.cli.traces import show_in_brief
from react_core.common.errors import LabError
from react_core.common.json_text import unescaped
from react_core.common.storable import as_json
from react_core.exporters.finetune import chats_of
from react_core.exporters.inspect_log import to_sample
from react_core.exporters.native import to_line, unpack
from react_core.importers.conversation import Message, read_conversation
from react_core.records.filters import RunFilter
from react_core.records.label_set import shipped_modes
from react_core.services.labels.agreement import adjudicate
from react_core.services.labels.failure_modes import Scope, count_labels
from react_core.services.reports.mode_tables import turn_table
from react_core.services.runs.metadata import metadata_keys
from react_core.services.transfer.label_sheets import import_labels
from react_core.store.housekeeping import remove_runs
from react_core.store.listing import count_by, list_runs, run_ids
from react_core.store.runs import add_run, load_run
from react_core.trace import Caller, Question, Run, Step, ToolCall
from tests.labelled_study import give
from tests.made_conversation import POLICY, REFUND, conversation
from tests.made_runs import NOBEL, made_run
from tests.scripted import ScriptedModel

RUN = conversation()
PAPERS = made_run(NOBEL, answer="Stockholm")


def test_the_export_lists_the_prompt_the_tools_and_every_call():
    line = json.loads(to_line(RUN))
    assert (line["system"], line["metadata"]) == (POLICY, RUN.metadata)
    assert [tool["name"] for tool in line["tools"]] == ["refund", "find_order"]
    calls = [(call["name"], call["arguments"]) for step in line["steps"] for call in step["tool_calls"]]
    assert calls == [("delegate", {"task": "Find A7"}), ("find_order", {"id": "A7"}), ("refund", REFUND)]
    assert [(step["message"], step["observation"]) for step in line["steps"] if step["role"] == "user"] == [
        ("Order A7, from Zanzibar. I want my 80 back.", None),
        ("Thanks, bye.", None),
    ]


@pytest.mark.parametrize(
    ("action", "name", "arguments"),
    [
        ("Search[Oslo]", "Search", {"input": "Oslo"}),
        ("Finish[{}]", "Finish", {"answer": "{}"}),
        ('refund[{"order_id": "A7", "amount": 80}]', "refund", REFUND),
        ("Search[{not JSON]", "Search", {"input": "{not JSON"}),
        ("go to desk 1", "", {"input": "go to desk 1"}),
    ],
)
def test_a_plain_action_is_exported_with_a_name_and_arguments_and_comes_back_plain(action, name, arguments):
    run = PAPERS.but(steps=(Step(tool_calls=(ToolCall(action=action),)),))
    line = json.loads(to_line(run))
    [call] = line["steps"][0]["tool_calls"]
    assert (call["name"], call["arguments"]) == (name, arguments)
    assert unpack(line).run == run


@pytest.mark.parametrize("run", [RUN, PAPERS, RUN.but(log=RUN.steps, pending=RUN.steps[6])])
def test_there_is_one_json_form(run):
    dumped, line = json.loads(run.model_dump_json()), to_line(run)
    assert dumped.items() <= json.loads(line).items()
    assert Run.model_validate_json(line) == Run.model_validate(dumped) == unpack(dumped).run == run
    earlier = json.dumps(run.model_dump())
    assert Run.model_validate_json(earlier) == unpack(json.loads(earlier)).run == run


def test_a_line_that_is_not_right_is_refused_with_the_reason():
    line = json.loads(to_line(RUN))
    with pytest.raises(ValidationError, match="Upgrade ReAct Lab"):
        Run.model_validate(line | {"format_version": 99})
    with pytest.raises(ValidationError, match="not whole"):
        Run.model_validate({"format_version": 2})
    with pytest.raises(LabError, match="caller of turn 1"):
        unpack(json.loads(to_line(RUN.but(steps=(Step(caller=Caller(turn=1)),)))))


def test_the_papers_turns_are_stored_without_the_new_fields():
    assert not {"role", "message", "caller", "raw", "tool", "arguments"} & set(as_json(PAPERS.steps[0]).split('"'))


def test_odd_values_are_stored_and_exported(lab):
    deep = reduce(lambda inner, _: {"a": inner}, range(150), 1)
    odd = {"half\ud83d": "pair\ud83d\0", "nan": float("nan"), "big": 10**30, "deep": deep}
    add_run(lab.db, RUN.but(metadata=odd, steps=(Step(tool_calls=(ToolCall.to("f", odd),)),)))
    back = unpack(json.loads(to_line(load_run(lab.db, RUN.id)))).run
    for kept in (back.metadata, back.steps[0].tool_calls[0].arguments):
        assert (len(kept), kept["big"], kept["deep"]) == (4, 10**30, deep)


def test_the_store_keeps_finds_and_groups_conversations(lab):
    south = conversation("south", metadata={"region": "south", "user": {"tier": 2}})
    for run in (RUN, south, conversation("bare", metadata={}, steps=RUN.steps[:1])):
        add_run(lab.db, run)

    def found(**only):
        return sorted(run_ids(lab.db, RunFilter(**only)))

    assert load_run(lab.db, RUN.id) == RUN
    assert list_runs(lab.db, RunFilter(id=[RUN.id]), 1)[0].format_errors == 0
    assert found(text="zanzibar") == found(text="минск") == found(text="clerk") == ["south", "talk"]
    assert found(text="north") == found(metadata=[("tags", "web, eu")]) == ["talk"]
    assert found(metadata=[("region", "north"), ("region", "south"), ("user.tier", "2")]) == ["south", "talk"]
    assert found(metadata=[("region", "north"), ("user.tier", "3")]) == []
    assert count_by(lab.db, RunFilter(), "metadata:region") == {("north",): 1, ("south",): 1, (None,): 1}
    assert metadata_keys(lab, RunFilter(id=["talk", "south"])) == ["region", "tags"]
    remove_runs(lab.db, RunFilter(id=["talk", "south"]))
    assert metadata_keys(lab, RunFilter()) == []


def test_the_opening_of_a_conversation_can_be_at_fault(lab, tmp_path):
    for run in (RUN, PAPERS):
        add_run(lab.db, run)
    with pytest.raises(LabError, match="no turn 0"):
        give(lab, "first", PAPERS.id, "other", study="", step=0)
    for annotator in ("first", "second"):
        give(lab, annotator, RUN.id, "other", study="", step=7)

    def blamed():
        return turn_table(count_labels(lab, Scope())).fields[-1].title

    (sheet := tmp_path / "sheet.csv").write_text(f"run_id,annotator,label,step\n{RUN.id},first,other,0\n")
    import_labels(lab, sheet)
    assert blamed() == "Turn 0"
    for label, step, title in (("other", 2, "Turn 2"), ("other", None, "Turn 0"), ("hallucination", 0, "Turn 0")):
        adjudicate(lab, Scope(), RUN.id, label, step)
        assert blamed() == title


def test_escapes_become_letters_and_nothing_else_changes():
    assert unescaped(r'"\u00e9\ud83d\ude00 \\u00e9 \u202e \n \u0022"') == r'"é😀 \\u00e9 \u202e \n \u0022"'


def test_a_conversation_shows_no_false_signs():
    assert turn_signs(RUN) == {}
    assert suggest(RUN).label is None
    assert suggest(RUN.but(answer="Goodbye, Mister Quill")).label is None


def test_a_call_is_a_repeat_only_if_nobody_spoke_in_between():
    look, again = (
        Step(tool_calls=(ToolCall.to("status", {}, observation="late"),)),
        Step(role="user", message="And now?"),
    )
    assert turn_signs(RUN.but(steps=(look, again, look, again, look))) == {}
    assert suggest(RUN.but(steps=(look, again, look, look, look))).step == 4


def test_what_the_user_said_is_not_made_up():
    asked = RUN.but(question=Question(text="Where am I from?", gold="Tanzania"), source_verdict=None)
    assert suggest(asked.but(answer="Zanzibar")).label is None
    made_up = suggest(asked.but(answer="Lisbon"))
    assert (made_up.label, made_up.step) == ("hallucination", 8)


def test_the_judge_reads_the_policy_and_who_speaks():
    model = ScriptedModel(["Label: other\nTurn: 2\nQuote: User 2: I want my 80 back"])
    assert judge(RUN, model, list(shipped_modes().values())).step == 2
    lines = model.requests[0].question.splitlines()
    assert {f"System prompt: {POLICY}", "User 9: Thanks, bye.", "Reply 8: I have refunded 80."} <= set(lines)
    assert "Reply 6 (clerk, in the sub-agent that turn 3 called): It was paid." in lines


def test_an_inspect_sample_keeps_every_message_under_its_role():
    sample = to_sample(RUN, "wrong", [], "1", 1)
    roles = "system user assistant user assistant tool assistant tool assistant user"
    assert [message["role"] for message in sample["messages"]] == roles.split()
    assert sample["messages"][6]["tool_calls"] == [{"id": "call_7_1", "function": "refund", "arguments": REFUND}]
    about = sample["metadata"]
    assert (about["source"], len(about["tools"])) == (RUN.metadata, 2)
    assert [each["role"] for each in about["sub_agents"]["call_3_1"]] == ["system", "assistant", "tool", "assistant"]


def test_fine_tuning_gets_the_logs_own_chat_and_one_for_each_sub_agent():
    own, clerks = chats_of(RUN)
    roles = "system user assistant user assistant tool assistant tool assistant"
    assert [message["role"] for message in own["messages"]] == roles.split()
    assert own["messages"][0]["content"] == POLICY
    assert own["messages"][6]["tool_calls"][0]["function"] == {"name": "refund", "arguments": json.dumps(REFUND)}
    assert [tool["function"]["name"] for chat in (own, clerks) for tool in chat["tools"]] == ["refund", "find_order"]
    assert [each["content"] for each in clerks["messages"][:2]] == ["You keep the books.", "Find A7"]


def test_where_the_agent_speaks_first_the_question_is_not_said_twice():
    messages = [Message("assistant", "Welcome."), Message("user", "Is it open?"), Message("assistant", "Yes.")]
    run = read_conversation(messages).to_run()
    for exported in (to_sample(run, "right", [], "1", 1), *chats_of(run)):
        assert [each["content"] for each in exported["messages"]] == ["Welcome.", "Is it open?", "Yes."]
    assert (run.question.text, run_view(run).opening.fields) == ("Is it open?", [])


def test_the_terminal_says_who_speaks(capsys):
    show_in_brief(RUN)
    lines = capsys.readouterr().out.splitlines()
    assert {f"System: {POLICY}", "User 9: Thanks, bye.", "│ Reply 6 (clerk): It was paid."} <= set(lines)
    assert '│ Observation 5: {"city": "Минск", "paid": 80.10}' in lines
