"""Accuracy on whole SEC filings, from the file to the answer.

    python benchmarks/filings.py [QUESTIONS] [--reports FOLDER] [--model MODEL] [--details]

The questions are model-labelled. filings_questions.json is the held-out check: nothing is trained or
tuned on it, so leave --details for filings_tuning_questions.json. A conversation is judged by its last
answer, and an answer of null means that the question must be declined.
"""

import argparse
import json
import os
import time
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from finreason.answering.answerer import Answerer
from finreason.ops.registry import resolve_model
from finreason.readers import read_report


def is_right(given: float | str | None, expected: float | str | None) -> bool:
    """Numbers must agree, sign included, to the five places that programs are rounded to."""
    if isinstance(given, int | float) and isinstance(expected, int | float):
        return abs(given - expected) < 1.5e-5
    return given == expected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "questions", nargs="?", type=Path, default=Path(__file__).with_name("filings_questions.json")
    )
    parser.add_argument("--reports", type=Path, help="the filings' folder (default: $FINREASON_DATA/reports)")
    parser.add_argument("--model", help="a bundle's folder, a version or an alias")
    parser.add_argument("--details", action="store_true", help="also print each question that went wrong")
    args = parser.parse_args()
    if not args.reports and not os.environ.get("FINREASON_DATA"):
        parser.error("give --reports, or set FINREASON_DATA")
    folder = args.reports or Path(os.environ["FINREASON_DATA"]) / "reports"

    items: list[dict[str, Any]] = json.loads(args.questions.read_bytes())
    answerer = Answerer.load(resolve_model(args.model).folder)
    read = cache(read_report)
    groups: dict[str, list[bool]] = defaultdict(list)
    declined = wrong = 0
    started = time.perf_counter()
    for item in items:
        report = read(folder / item["report"])
        answers = answerer.ask(report, item["questions"])
        last = answers[-1]
        right = is_right(last.answer, item["answer"])
        declined += not right and last.answer is None
        wrong += not right and last.answer is not None
        groups[f"report {item['report']}"].append(right)
        if "kind" in item:
            groups[f"kind {item['kind']}"].append(right)
        if args.details and not right:
            print(f"{item['report']}: expected {item['answer']} ({item.get('working')})")
            for answer in answers:
                title = "" if answer.excerpt is None else report.excerpts[answer.excerpt].title
                print(f"  {answer.question}\n    {answer.program or answer.display}")
                print(f"    confidence {answer.confidence:.2f}, excerpt {answer.excerpt} {title:.60}")
    for name, results in sorted(groups.items()):
        print(f"{name:<42}{sum(results):>4} of {len(results)}")
    count = len(items) - declined - wrong
    print(f"right {count} of {len(items)} ({count / len(items):.1%}), declined {declined}, wrong {wrong}")
    print(f"{time.perf_counter() - started:.1f} s, reading included")


if __name__ == "__main__":
    main()
