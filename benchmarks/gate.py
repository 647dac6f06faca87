"""How often the gate promotes, simulated from two seeds' results on the same held-out questions.

    python benchmarks/gate.py SEED_A/results.jsonl SEED_B/results.jsonl

The two seeds say how far two models disagree, and how that clusters by page and slice. In each trial one of
them is the challenger, random answers of its own are put right or wrong until its true gain on each source
is the stated one, and a gate set of the same size is drawn from the pages with replacement.
The baseline promotes whichever model scores higher.
"""

import argparse
import random
import statistics
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from finreason.evaluation import Result, load_results
from finreason.ops.promotion.gate import GateSettings, weigh

Pair = tuple[Result, Result]


def with_gains(pairs: list[Pair], gains: dict[str, float], rng: random.Random) -> list[Pair]:
    changed = list(pairs)
    for source, gain in gains.items():
        own = [index for index, (old, _) in enumerate(pairs) if old.source == source]
        lacking = round(gain * len(own)) - sum(pairs[i][1].right - pairs[i][0].right for i in own)
        for index in rng.sample([i for i in own if pairs[i][1].right == (lacking < 0)], abs(lacking)):
            changed[index] = pairs[index][0], replace(pairs[index][1], right=lacking > 0)
    return changed


def redrawn(pairs: list[Pair], rng: random.Random) -> tuple[list[Result], list[Result]]:
    pages = defaultdict(list)
    for pair in pairs:
        pages[pair[0].page].append(pair)
    drawn = [
        [replace(result, id=f"{number}/{result.id}", page=str(number)) for result in pair]
        for number, page in enumerate(rng.choices(list(pages.values()), k=len(pages)))
        for pair in page
    ]
    return [old for old, _ in drawn], [new for _, new in drawn]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", nargs=2, type=Path)
    parser.add_argument("--trials", type=int, default=200)
    args = parser.parse_args()
    first, second = (sorted(load_results(path), key=lambda r: (r.source, r.id)) for path in args.results)
    pairs = list(zip(first, second, strict=True))
    sources = sorted({result.source for result in first})
    print(
        f"{len(pairs)} questions on {len({r.page for r in first})} pages; "
        f"{statistics.mean(r.right for r in first):.1%} and "
        f"{statistics.mean(r.right for r in second):.1%} right; "
        f"the seeds disagree on {statistics.mean(a.right != b.right for a, b in pairs):.1%}"
    )
    equal, new = dict.fromkeys(sources, 0.0), sources[0]
    scenarios = {
        "equal": (equal, []),
        f"equal, with {new} as a new source": (equal, [new]),
        "5 points better": (dict.fromkeys(sources, 0.05), []),
        f"5 points better on {new} as a new source, equal on the rest": ({**equal, new: 0.05}, [new]),
    }
    print("challenger | the gate promotes | the baseline promotes | smallest gain shown, median")
    for name, (gains, new_sources) in scenarios.items():
        rng, promoted, higher, detectable = random.Random(0), 0, 0, []
        for trial in range(args.trials):
            ordered = [(b, a) for a, b in pairs] if trial % 2 else pairs
            checks, rows = weigh(*redrawn(with_gains(ordered, gains, rng), rng), new_sources, GateSettings())
            promoted += all(check.passed for check in checks)
            higher += rows[0].difference > 0
            detectable.append(rows[0].detectable)
        shares = f"{promoted / args.trials:.1%} | {higher / args.trials:.1%}"
        print(f"{name} | {shares} | {100 * statistics.median(detectable):.1f} points", flush=True)


if __name__ == "__main__":
    main()
