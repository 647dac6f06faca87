"""How often a correction given only as a number becomes the right label.

    FINREASON_DATA=… python benchmarks/program_search.py

Each question's stated answer is searched for. A program counts as right if it gives the labelled
program's result to all five places. The baseline takes the best candidate without holding any back.
"""

import argparse
import time
from collections import Counter

from finreason.datasets.benchmarks import read_dataset
from finreason.datasets.fetch import data_folder
from finreason.datasets.program_search import is_clear, search
from finreason.datasets.stated import agrees
from finreason.ops.corrections import read_target
from finreason.program import execute


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=["finqa/dev.json", "tatqa/dev.json"])
    parser.add_argument("--every", type=int, default=1, help="use every nth question")
    args = parser.parse_args()
    folder = data_folder() or parser.error("set FINREASON_DATA")
    print("| data | numbers | accepted | of those right | held | no program | baseline right | ms each |")
    print("|---|---|---|---|---|---|---|---|")
    for file in args.files:
        counts, start = Counter[str](), time.process_time()
        for record in read_dataset(folder / file)[:: args.every]:
            turn = record.turns[0]
            target = read_target(turn.stated_answer or "")
            if (
                not target
                or not isinstance(turn.answer, float)
                or not agrees(turn.stated_answer, turn.answer)
            ):
                continue
            found = search([record.page], [turn.question], target)
            result = execute(found[0].program, allow_bare=True) if found else None
            # Labellers are free with a final "times 100".
            right = found and any(round(turn.answer / scale, 5) == result for scale in (1, 100))
            counts.update(["all", "accepted" if is_clear(found) else "held" if found else "none"])
            counts.update(["best right"] * bool(right) + ["accepted right"] * bool(right and is_clear(found)))
        shares = [
            counts["accepted"] / counts["all"],
            counts["accepted right"] / counts["accepted"],
            counts["held"] / counts["all"],
            counts["none"] / counts["all"],
            counts["best right"] / (counts["all"] - counts["none"]),
        ]
        each = 1000 * (time.process_time() - start) / counts["all"]
        print(f"| {file} | {counts['all']} | {' | '.join(f'{share:.1%}' for share in shares)} | {each:.0f} |")


if __name__ == "__main__":
    main()
