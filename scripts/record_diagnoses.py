"""Remakes the shipped diagnoses with the local model: `python scripts/record_diagnoses.py`.

Run record.py first. Every diagnosis is kept as it comes out. It resumes from recording.db, as record.py does.
"""

from record import as_recorded, unseeded_lab

from react_core.common.paths import atomically
from react_core.diagnosis.records import Diagnosis, DiagnosisRequest
from react_core.diagnosis.verdict import verdict
from react_core.exporters.native import to_line
from react_core.models.local.files import DEFAULT_MODEL
from react_core.models.registry import choose_model
from react_core.services.diagnosis.diagnosing import diagnose
from react_core.services.lab import Lab
from react_core.services.runs.recordings import DIAGNOSES_FILE, RECORDED_BATCH, RECORDINGS, seed_runs
from react_core.store.runs import load_runs
from react_core.trace import stable_id

SUBJECTS = (*((index, "react") for index in (43, 22, 36, 41, 47)), (4, "cot"), (0, "react"))
"""Five of ReAct's own failures, chosen to differ; a closed-book failure; and a right run."""
BUDGET = 30


def write(lab: Lab, diagnoses: list[Diagnosis]) -> None:
    ids = dict.fromkeys(trial.run_id for each in diagnoses for cell in each.cells for trial in cell.trials)
    forks = (run.but(steps=tuple(map(as_recorded, run.steps)), recorded=True) for run in load_runs(lab.db, ids))
    files = {
        RECORDINGS / "diagnosis_forks.jsonl": map(to_line, forks),
        DIAGNOSES_FILE: (each.but(recorded=True).model_dump_json() for each in diagnoses),
    }
    for file, lines in files.items():
        with atomically(file) as draft:
            draft.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def main() -> None:
    lab, diagnoses = unseeded_lab(), []
    seed_runs(lab.db, RECORDINGS / "runs.jsonl")
    for index, style in SUBJECTS:
        run_id = stable_id(RECORDED_BATCH, "starter", index, style)
        request = DiagnosisRequest(model=choose_model("local", DEFAULT_MODEL), budget=BUDGET)
        diagnoses.append(diagnose(lab, run_id, request))
        write(lab, diagnoses)
        found = verdict(diagnoses[-1])
        print(f"{index} {style}, {diagnoses[-1].calls} calls: {found.account} ({found.forks}) {found.sentence}")


if __name__ == "__main__":
    main()
