"""Do corrections given only as numbers make the next model better on reports like theirs?

    FINREASON_DATA=… FINREASON_HOME=… python benchmarks/corrections.py PROJECT

PROJECT is a spare clone in which ./run has registered a champion under that FINREASON_HOME, with tatqa
taken out of the profile's fetch.also. This adds labels to both, retrains, and moves the champion.
Half of TAT-QA dev's reports, chosen by hash, get their stated answers as corrections, and never their
derivations. The two models are compared on the other half.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
from pathlib import Path

from finreason.answering.answerer import Answerer
from finreason.datasets.benchmarks import read_dataset
from finreason.datasets.fetch import data_folder
from finreason.datasets.records import page_share
from finreason.evaluation import evaluate, paired
from finreason.files import read_json, write_json
from finreason.ops import project, registry


def corrected(page_id):
    return page_share(page_id, "corrections benchmark") < 0.5


def finreason(*words):
    done = subprocess.run([sys.executable, "-m", "finreason", *words, "--json"], stdout=subprocess.PIPE)
    if done.returncode > 1:
        sys.exit(done.returncode)
    return json.loads(done.stdout)


def write_labels(source, records, folder):
    """What a user would hand in: the reports, and a sheet of questions with the right numbers."""
    for entry in read_json(source):
        unlabelled = {**entry, "questions": [{"uid": "-", "question": "-"}]}
        write_json(folder / f"{entry['table']['uid']}.json", unlabelled)
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as stream:
        sheet = csv.writer(stream)
        sheet.writerow(["report", "question", "correction"])
        sheet.writerows([f"{r.page.id}.json", r.turns[0].question, r.turns[0].stated_answer] for r in records)
    return folder / "labels.csv"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    args = parser.parse_args()
    if not (data_folder() and os.environ.get("FINREASON_HOME")):
        parser.error("set FINREASON_DATA and FINREASON_HOME")
    source = (data_folder() / "tatqa/dev.json").absolute()
    os.chdir(args.project)
    os.environ["FINREASON_PROJECT"] = str(Path.cwd())
    if "tatqa/dev.json" in read_json(project.RAW_MANIFEST)["files"]:
        parser.error("this project trains on TAT-QA; take it out of fetch.also and ./run again")
    before = registry.get(registry.CHAMPION).number

    records = read_dataset(source)
    given = [record for record in records if corrected(record.page.id)]
    imported = finreason("feedback", "import", str(write_labels(source, given, Path("reports/tatqa"))))
    print(f"Of {len(given)} numbers, {imported['accepted']} became labels and {imported['held']} were held.")
    finreason("feedback", "export")
    subprocess.run([sys.executable, "-m", "dvc", "repro"], check=True)
    after = read_json(project.REGISTRATION)["version"]
    print(json.dumps(gate := finreason("models", "promote", after), indent=2))

    unseen = [record for record in records if not corrected(record.page.id)]
    test = paired(
        *(evaluate(Answerer.load(registry.resolve_model(v).folder), unseen) for v in (before, after))
    )
    print(
        f"On the other half ({test.questions} questions, {test.pages} reports): "
        f"{test.baseline:.1%} before and {test.candidate:.1%} after, {100 * test.difference:+.1f} points "
        f"(95% interval {100 * test.low:+.1f} to {100 * test.high:+.1f}). Promoted: {gate['promoted']}."
    )


if __name__ == "__main__":
    main()
