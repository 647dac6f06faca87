"""Right, wrong and declined on people's questions about the notes: TAT-QA dev, each page saved as Markdown.

    python benchmarks/note_tables.py [--model MODEL]

Needs FINREASON_DATA. Only the arithmetic questions are asked. TAT-QA's labels have no fixed sign or scale,
so an answer is right if it agrees with the stated one under any.
"""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import finreason
from finreason.datasets.fetch import data_folder
from finreason.datasets.stated import agrees
from finreason.files import read_json


def markdown(entry):
    first, *rest = (paragraph["text"].replace("$", r"\$") for paragraph in entry["paragraphs"])
    rows = ["| " + " | ".join(row) + " |" for row in entry["table"]["table"]]
    rows.insert(1, "|---" * len(entry["table"]["table"][0]) + "|")
    return "\n\n".join([first, "\n".join(rows), *rest])


def outcome(answer, question):
    if answer.answer is None:
        return "declined"
    stated = f"{question['answer']}{'%' * (question['scale'] == 'percent')}"
    return "right" if agrees(stated, answer.answer) else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="packaged")
    args = parser.parse_args()
    if not (folder := data_folder()):
        parser.error("set FINREASON_DATA")
    model, tally = finreason.load_model(args.model), Counter()
    with TemporaryDirectory() as scratch:
        for entry in read_json(folder / "tatqa/dev.json"):
            (path := Path(scratch, "page.md")).write_text(markdown(entry), encoding="utf-8")
            report = finreason.read_report(path)
            for question in (one for one in entry["questions"] if one["answer_type"] == "arithmetic"):
                tally[outcome(model.ask(report, question["question"])[-1], question)] += 1
    shares = (f"{tally[name] / tally.total():.1%} {name}" for name in ("right", "wrong", "declined"))
    print(f"{', '.join(shares)} of {tally.total()}")


if __name__ == "__main__":
    main()
