"""An outside judge's labels, from a sheet. They are stored as suggestions, and never as people's."""

from dataclasses import dataclass, field
from pathlib import Path

from react_core.common.errors import LabError, one_line
from react_core.common.language import N_, _, ngettext
from react_core.exporters import label_rows
from react_core.files.columns import folded, names_of
from react_core.files.problems import Problem, Problems
from react_core.files.sheets import Columns, Row, read_rows
from react_core.records.labels import Suggestion
from react_core.records.set_revisions import default_set
from react_core.services.lab import Lab, check_name
from react_core.services.labels.studies import studies, study_named
from react_core.services.transfer.label_merge import find_run_row
from react_core.store.suggestions import save_suggestions, suggestions_for

_COLUMNS = Columns(
    {name: names_of(name) for name in ("run_id", "label", "step")}
    | {"note": names_of("note", "evidence", "reason", "explanation", "rationale")},
    needed=[("run_id",), ("label",)],
)
_ABSTENTIONS = ("", "na", "nan", "none", "null", "abstain", "abstained", "unsure")


@dataclass
class JudgeFound:
    """What a judge's sheet holds."""

    name: str
    made: dict[str, Suggestion] = field(default_factory=dict)
    """By run id."""
    replacing: int = 0
    problems: Problems = field(default_factory=Problems)

    @property
    def summary(self) -> str:
        silent = sum(each.label is None for each in self.made.values())
        parts = [
            ngettext(
                "Suggestions by the judge {name}, for {n:,} run.",
                "Suggestions by the judge {name}, for {n:,} runs.",
                len(self.made),
                name=self.name,
            )
        ]
        parts += [_("Abstentions among them: {n:,}.", n=silent)] * bool(silent)
        parts += [_("Replacing what it said before: {n:,}.", n=self.replacing)] * bool(self.replacing)
        return " ".join([*parts, _("They never count as people's labels.")])


def preview_judge(lab: Lab, path: Path, name: str, *, study: str | None = None) -> JudgeFound:
    """With a study named, the labels have to be of its set. Raises LabError when no row can be used."""
    lab.require_owner(N_("import labels"))
    found = JudgeFound(check_name(name, N_("A judge")))
    if "#" in found.name:
        raise LabError(_("A judge's name cannot hold a #. Choose another."))
    sets = [study_named(lab, " ".join(study.split()))] if study else [*studies(lab).values(), default_set()]
    known = [mode for each in sets for mode in each.known.values()]
    ids = {folded(getattr(mode, part)): mode.id for part in ("title", "id") for mode in known}

    def read(row: Row) -> Suggestion:
        fields = label_rows.fields_in(row, ids)
        run, typed, step = find_run_row(lab, fields["run_id"]), fields["label"] or "", fields.get("step")
        label = None if folded(typed) in _ABSTENTIONS else ids.get(folded(typed), "")
        if label == "":
            cure = _(
                "Add it to a study, or choose from: {names}.",
                names=one_line(", ".join(dict.fromkeys(ids.values())), 300),
            )
            raise LabError(_("There is no label {name!r}. {our_cure}", name=one_line(typed, 40), our_cure=cure))
        if run.outcome == "open":
            raise LabError(_("This run has not ended. Run it to the end first."))
        if step is not None and step > run.turns:
            raise LabError(_("This run has no turn {step}. Choose one from 1 to {turns}.", step=step, turns=run.turns))
        if run.id in found.made and found.made[run.id].label != label:
            raise LabError(_("An earlier line gives this run another label. Keep one of them."))
        evidence = one_line(fields.get("note", ""), 2000)
        return Suggestion(
            run_id=run.id, source=f"judge:{found.name}", label=label, step=step or None, evidence=evidence
        )

    for row in read_rows(path, _COLUMNS):
        if isinstance(row, Problem):
            found.problems.add(row)
            continue
        try:
            suggestion = read(row)
            found.made[suggestion.run_id] = suggestion
        except LabError as error:
            found.problems.add(Problem(row.line, str(error)))
    if not any(each.label for each in found.made.values()):
        cause = found.problems.kept[0] if found.problems else _("Fill in its label column.")
        raise LabError(_("No label in {file} can be used. {our_cause}", file=path.name, our_cause=cause))
    stored = (each for some in suggestions_for(lab.db, list(found.made)).values() for each in some)
    found.replacing = sum(each.source == f"judge:{found.name}" and each != found.made[each.run_id] for each in stored)
    return found


def import_judge(lab: Lab, path: Path, name: str, *, study: str | None = None) -> JudgeFound:
    found = preview_judge(lab, path, name, study=study)
    save_suggestions(lab.db, list(found.made.values()))
    return found
