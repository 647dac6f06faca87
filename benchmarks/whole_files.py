"""Right, wrong and declined on questions about whole files.

    python benchmarks/whole_files.py QUESTIONS FOLDER [--model M] [--untagged] [--suffix .pdf] [--details]

QUESTIONS is a JSON list. Each entry has `file` (in FOLDER), `question` or `questions` (a conversation, judged
by its last turn) and `answer`: a number, a label, or null where the right thing is to decline. `also` lists
other right numbers, `shown` must appear in the display, and `may_decline` allows declining. With `unit`, an
amount is in whole currency units and is compared in the answer's own scale; without, it is as printed.
The sets in questions/ are model-labelled. Leave --details out for those named test, which are held out.
"""

import argparse
import json
import math
import statistics
import time
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path

import finreason
from finreason.documents.periods import split_period

SURE = 0.8


def is_right(answer, case):
    wanted, given = case["answer"], answer.answer
    if wanted is None or case.get("shown", "") not in answer.display:
        return False
    if isinstance(wanted, str) or isinstance(given, str):
        return split_period(str(wanted).lower()) == split_period(str(given).lower())  # FY24 is FY 2024
    value = given * 10**answer.power if "unit" in case else given
    return any(
        math.isclose(value, one, rel_tol=1e-3, abs_tol=2e-5) for one in (wanted, *case.get("also", ()))
    )


def outcome(answer, case):
    if answer.answer is None:
        return "right" if case["answer"] is None or case.get("may_decline") else "declined"
    return "right" if is_right(answer, case) else "wrong"


def measure(model, cases, read, details):
    tallies, seconds = defaultdict(Counter), []
    for case in sorted(cases, key=lambda case: case["file"]):
        report, questions = read(case["file"]), case.get("questions") or [case["question"]]
        started = time.process_time()
        answer = model.ask(report, questions)[-1]
        seconds.append(time.process_time() - started)
        found = outcome(answer, case)
        groups = {
            "all": True,
            case.get("style", ""): "style" in case,
            "across statements": case.get("across"),
            "unanswerable": case["answer"] is None,
            f"answered at {SURE:.0%} or more": answer.answer is not None and answer.confidence >= SURE,
        }
        for name in filter(groups.get, groups):
            tallies[name][found] += 1
        if details and found != "right":
            cited = "; ".join(item.context[-70:] for item in answer.evidence[:3])
            print(f"{found.upper()} {case['file'][:12]} {' / '.join(questions)}")
            print(
                f"    want {case['answer']}, got {answer.display[:170]} ({answer.confidence:.2f}) "
                f"{(answer.program or '')[:90]} {cited}"
            )
    for name, tally in sorted(tallies.items()):
        shares = (f"{tally[k]} {k} ({tally[k] / tally.total():.1%})" for k in ("right", "wrong", "declined"))
        print(f"{name}: {', '.join(shares)} of {tally.total()}")
    print(f"median processor time of a question: {statistics.median(seconds) * 1000:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("questions", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="packaged")
    parser.add_argument("--untagged", action="store_true", help="strip the XBRL tags")
    parser.add_argument(
        "--suffix", default="", help="read each file's copy with this ending, where there is one"
    )
    parser.add_argument("--details", action="store_true")
    args = parser.parse_args()

    def path(name):
        plain = args.folder / name
        if args.suffix:
            return plain.with_suffix(args.suffix)
        return plain if plain.exists() else plain.with_name(f"{name}.gz")

    @lru_cache(maxsize=1)
    def read(name):
        report = finreason.read_report(path(name))
        return report.untagged() if args.untagged else report

    cases = [
        case
        for case in json.loads(args.questions.read_text())
        if not args.suffix or path(case["file"]).exists()
    ]
    measure(finreason.load_model(args.model), cases, read, args.details)


if __name__ == "__main__":
    main()
