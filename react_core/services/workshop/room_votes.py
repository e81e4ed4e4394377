"""Blind votes: on a run's label, on its next action, or on edits that the room proposes.

Until the reveal nobody can read another's ballot, the host included, whose screen may be on the wall. Only then do
ballots on a label become labels, so no other page can give them away.
"""

from collections.abc import Collection

from react_core.analysis.agreement import Agreement, alpha
from react_core.common.errors import LabError, NotAllowed
from react_core.common.language import N_, _
from react_core.records.labels import Label
from react_core.records.room import Ballot, Destination, Vote, VoteKind
from react_core.services.lab import Lab
from react_core.services.runs import stepping
from react_core.services.runs.settings import chosen_model, chosen_wiki
from react_core.services.workshop.access import people
from react_core.services.workshop.room_choices import check_subject, count_choices, tidy_choice
from react_core.services.workshop.room_stage import send_everyone
from react_core.store.hints import hinted_runs, note_hints
from react_core.store.room import BALLOTS, VOTES, NoSuchVote, box_of, count_ballots, holding
from react_core.store.runs import find_run, load_run
from react_core.trace import Edit, EditableField, Run, stable_id


def _draft(kind: VoteKind, run_id: str, turn: int | None, field: EditableField) -> Vote:
    """Its id is what the ids of all votes on this subject begin with."""
    turn, edited = None if kind == "label" else turn, field if kind == "edit" else None
    subject = f"{stable_id(kind, run_id, turn, edited)}-"
    return Vote(id=subject, kind=kind, run_id=run_id, turn=turn, field=edited, phase="proposing" if edited else "open")


def find_vote(
    lab: Lab, kind: VoteKind, run_id: str, turn: int | None = None, field: EditableField = "thought"
) -> Vote | None:
    """The latest vote on this subject."""
    return next(reversed(VOTES.all(lab.db, _draft(kind, run_id, turn, field).id).values()), None)


def open_vote(lab: Lab, kind: VoteKind, run_id: str, turn: int | None = None, field: EditableField = "thought") -> Vote:
    """Sends everyone to a vote. One on the same subject that is not yet revealed is taken up again.

    `turn` counts from 1: the turn whose action is predicted, or whose `field` is edited.
    """
    lab.require_owner(N_("open a vote"))
    draft = _draft(kind, run_id, turn, field)
    check_subject(draft, load_run(lab.db, run_id))
    ended = sum(vote.phase == "revealed" for vote in VOTES.all(lab.db, draft.id).values())
    vote_id = f"{draft.id}{ended + 1}"
    VOTES.put(lab.db, vote_id, draft.but(id=vote_id), lab.user, replace=False)
    send_everyone(lab, Destination(kind="vote", id=vote_id))
    return load_vote(lab, vote_id)


def load_vote(lab: Lab, vote_id: str) -> Vote:
    if (vote := VOTES.get(lab.db, vote_id)) is None:
        raise NoSuchVote
    return vote


def all_votes(lab: Lab) -> list[Vote]:
    """Oldest first."""
    return list(VOTES.all(lab.db).values())


def _hand_in(lab: Lab, vote_id: str, text: str, phase: str) -> None:
    run_id = load_vote(lab, vote_id).run_id
    assisted = bool(hinted_runs(lab.db, lab.user, [run_id]))
    with holding(lab.db, vote_id) as held:
        if held.vote.phase != phase:
            if phase == "proposing":
                raise LabError(_("Proposals are closed. Wait for the host's next question."))
            raise LabError(_("This vote is not open. Wait for the host's next question."))
        held.take(Ballot(person=lab.user, choice=tidy_choice(held.vote, text), assisted=assisted))


def cast(lab: Lab, vote_id: str, choice: str) -> None:
    """A label's id, an action, or one of the proposals. A person's later ballot replaces their earlier one."""
    _hand_in(lab, vote_id, choice, "open")


def propose(lab: Lab, vote_id: str, text: str) -> None:
    """One edit a person; a later one replaces it."""
    _hand_in(lab, vote_id, text, "proposing")


def my_choice(lab: Lab, vote: Vote) -> str | None:
    """This user's ballot, or while the room proposes, their proposal."""
    ballot = BALLOTS.get(lab.db, box_of(vote) + lab.user)
    return ballot.choice if ballot else None


def handed_in(lab: Lab, vote: Vote) -> int:
    return count_ballots(lab.db, vote)


def proposed_so_far(lab: Lab, vote_id: str) -> list[str]:
    """Without names. The host reads them before the room does."""
    lab.require_owner(N_("read the proposals before the vote"))
    ballots = BALLOTS.all(lab.db, box_of(load_vote(lab, vote_id).but(phase="proposing")))
    return list(dict.fromkeys(ballot.choice for ballot in ballots.values()))


def start_voting(lab: Lab, vote_id: str, chosen: Collection[str] | None = None) -> Vote:
    """Ends the proposing. With `chosen`, only those proposals go to the vote."""
    lab.require_owner(N_("start the voting"))
    with holding(lab.db, vote_id) as held:
        if held.vote.phase != "proposing":
            return held.vote
        texts = dict.fromkeys(ballot.choice for ballot in held.ballots() if chosen is None or ballot.choice in chosen)
        if not texts:
            raise LabError(_("There is no proposal to vote on. Wait for one."))
        return held.become(held.vote.but(phase="open", proposals=tuple(texts)), lab.user)


def _as_label(vote: Vote, ballot: Ballot) -> Label:
    given = {"annotator": ballot.person, "label": ballot.choice, "assisted": ballot.assisted}
    return Label.model_validate(given | {"id": stable_id(vote.id, ballot.person), "run_id": vote.run_id})


def reveal(lab: Lab, vote_id: str) -> Vote:
    """Closes the vote and counts it. The winning edit is run."""
    lab.require_owner(N_("reveal a vote"))
    with holding(lab.db, vote_id) as held:
        vote = held.vote
        if vote.phase == "proposing":
            raise LabError(_("The room is still proposing. Start the voting first."))
        if vote.phase == "open":
            if not (ballots := held.ballots()):
                raise LabError(_("Nobody has voted yet. Wait for a vote, or ask something else."))
            tally = count_choices(vote, [ballot.choice for ballot in ballots])
            labels = [_as_label(vote, ballot) for ballot in ballots if vote.kind == "label"]
            vote = held.become(vote.but(phase="revealed", tally=tally), lab.user, labels)
    if vote.kind == "label":
        for name in (lab.user, *(person.name for person in people(lab))):
            note_hints(lab.db, name, [vote.run_id])
    elif vote.kind == "edit":
        run_winner(lab, vote.id)
    return vote


def fork_id(vote: Vote) -> str:
    """Of the fork that the winning edit makes."""
    return stable_id("winner", vote.id)


def run_winner(lab: Lab, vote_id: str) -> Run:
    """Forks the run once, with the room's model. Called again, it only goes on after an outage."""
    lab.require_owner(N_("run the room's edit"))
    vote = load_vote(lab, vote_id)
    if not (vote.tally and vote.field and vote.turn):
        raise LabError(_("This vote has no winning edit. Reveal a vote on edits first."))
    run, edit = load_run(lab.db, vote.run_id), Edit(field=vote.field, text=vote.tally[0][0])
    wiki = "offline" if run.setup.wiki == "offline" else chosen_wiki(lab).wiki
    fork = stepping.store_fork(lab, run, vote.turn, stepping.ModelAndWiki(chosen_model(lab), wiki), edit, fork_id(vote))
    stepping.go(lab, fork, until=None)
    return fork


def winning_fork(lab: Lab, vote: Vote) -> Run | None:
    return find_run(lab.db, fork_id(vote)) if vote.kind == "edit" and vote.tally else None


def revealed_ballots(lab: Lab, vote_id: str) -> list[Ballot]:
    """Who chose what."""
    lab.require_owner(N_("see who chose what"))
    vote = load_vote(lab, vote_id)
    if vote.phase != "revealed":
        raise NotAllowed(_("Ballots are secret until the reveal. Reveal the vote first."))
    return list(BALLOTS.all(lab.db, box_of(vote)).values())


def agreeing_pairs(vote: Vote) -> float | None:
    """The share of pairs of voters who chose the same. None with fewer than two."""
    if vote.total < 2:
        return None
    return sum(count * (count - 1) for _unused, count in vote.tally) / (vote.total * (vote.total - 1))


def room_agreement(lab: Lab) -> Agreement:
    """Over each run's first revealed vote on its label: a second one comes after the room has seen the first."""
    firsts: dict[str, dict[str, str]] = {}
    for vote in all_votes(lab):
        if vote.kind == "label" and vote.phase == "revealed" and vote.run_id not in firsts:
            ballots = BALLOTS.all(lab.db, box_of(vote)).values()
            firsts[vote.run_id] = {ballot.person: ballot.choice for ballot in ballots if not ballot.assisted}
    return alpha(list(firsts.values()))
