"""Whether a model knows when it is right: FinQA dev through `ask`, on the right page and on a wrong one.

    python benchmarks/declining.py [--model MODEL]

Needs FINREASON_DATA. The wrong page is drawn, with a fixed seed, from another company's dev pages.
"""

import argparse
import os
import random
from pathlib import Path
from statistics import mean

from finreason.answering import Answer
from finreason.answering.answerer import Answerer
from finreason.datasets.benchmarks import read_dataset
from finreason.documents.page import Page
from finreason.documents.report import page_report
from finreason.evaluation import calibration_error, evaluate
from finreason.ops.registry import resolve_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", help="a bundle's folder, a version or an alias")
    args = parser.parse_args()
    if not os.environ.get("FINREASON_DATA"):
        parser.error("set FINREASON_DATA")
    records = read_dataset(Path(os.environ["FINREASON_DATA"]) / "finqa" / "dev.json")
    answerer = Answerer.load(resolve_model(args.model).folder)

    def ask(page: Page, question: str) -> Answer:
        return answerer.ask(page_report(page), question)[0]

    results = sorted(evaluate(answerer, records), key=lambda result: -result.confidence)
    print(f"right, always answering: {mean(r.right for r in results):.1%} of {len(results)}")
    print(f"right, surest half:      {mean(r.right for r in results[: len(results) // 2]):.1%}")
    print(f"calibration error:       {calibration_error(results):.3f}")

    rng, answered, declined = random.Random(0), [], []
    for record in records:
        turn, company = record.turns[0], record.page.id.split("/")[0]
        if (answer := ask(record.page, turn.question).answer) is not None:
            answered.append(answer == turn.answer)
        other = rng.choice([r.page for r in records if r.page.id.split("/")[0] != company])
        declined.append(ask(other, turn.question).answer is None)
    print(f"answered at {answerer.threshold:.2f}:        {len(answered) / len(records):.1%}")
    print(f"right, of those:         {mean(answered):.1%}")
    print(f"declined on a wrong page: {mean(declined):.1%}")


if __name__ == "__main__":
    main()
