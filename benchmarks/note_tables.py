"""Right, wrong and declined on people's questions about the notes: TAT-QA dev, each page saved as Markdown.

    python benchmarks/note_tables.py [--model MODEL]

Needs FINREASON_DATA. Only the arithmetic questions are asked. TAT-QA's labels have no fixed sign or scale,
so an answer is right if it agrees with the stated one under any.
"""

import argparse
from collections import Counter
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import finreason
from finreason.datasets.benchmarks import read_dataset
from finreason.datasets.fetch import data_folder
from finreason.datasets.stated import agrees
from finreason.files import read_json


def markdown(entry):
    first, *rest = (paragraph["text"].replace("$", r"\$") for paragraph in entry["paragraphs"])
    rows = ["| " + " | ".join(row) + " |" for row in entry["table"]["table"]]
    rows.insert(1, "|---" * len(entry["table"]["table"][0]) + "|")
    return "\n\n".join([first, "\n".join(rows), *rest])


def outcome(answer, turn):
    if answer.answer is None:
        return "declined"
    return "right" if agrees(turn.stated_answer, answer.answer) else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="packaged")
    args = parser.parse_args()
    if not (folder := data_folder()):
        parser.error("set FINREASON_DATA")
    model, tally = finreason.load_model(args.model), Counter()
    source = folder / "tatqa/dev.json"
    entries = {entry["table"]["uid"]: entry for entry in read_json(source)}
    with TemporaryDirectory() as scratch:
        for name, records in groupby(read_dataset(source), lambda record: record.page.id):
            (path := Path(scratch, "page.md")).write_text(markdown(entries[name]), encoding="utf-8")
            report = finreason.read_report(path)
            for turn in (record.turns[0] for record in records):
                tally[outcome(model.ask(report, turn.question)[-1], turn)] += 1
    shares = (f"{tally[name] / tally.total():.1%} {name}" for name in ("right", "wrong", "declined"))
    print(f"{', '.join(shares)} of {tally.total()}")


if __name__ == "__main__":
    main()
