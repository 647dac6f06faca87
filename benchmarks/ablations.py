"""What each technique is worth on dev: one change at a time against a profile, with paired intervals.

    python benchmarks/ablations.py [--profile NAME] [--only TEXT ...] [--list]

Run it in the project's root, after `dvc repro curriculum`. The baseline is the profile with one retriever,
one generator and none of the techniques that a row adds. Models and results are kept under --work by their
settings, so the command resumes, and rows that share a model train it once. Two commands with different
--only and --out can run side by side once the baseline is there. The table is written after each row.
"""

import argparse
import gc
import hashlib
import shutil
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

from finreason.answering.answerer import Answerer
from finreason.config import build
from finreason.datasets.records import load_records
from finreason.errors import FinreasonError
from finreason.evaluation import Result, evaluate, interval, load_results, paired, save_results
from finreason.files import sha256, write_text
from finreason.models.design import load_design, member_file, save_design
from finreason.ops import project
from finreason.program.augment import Augmentation
from finreason.training.assemble import BundleSettings, assemble_bundle
from finreason.training.objectives.consistency import ConsistencySettings, train_consistency
from finreason.training.objectives.generator import GeneratorSettings, train_generator
from finreason.training.objectives.reranker import RerankerSettings
from finreason.training.objectives.retriever import RetrieverSettings, train_retriever


@dataclass(frozen=True)
class Variant:
    retriever: RetrieverSettings  # at prediction time; generators always train on the baseline's
    generator: GeneratorSettings
    bundle: BundleSettings
    consistency: ConsistencySettings | None = None
    gold_facts: bool = False


def variants(base: Variant, rl: ConsistencySettings, reranker: RerankerSettings) -> dict[str, Variant]:
    def generator(**changes: object) -> Variant:
        return replace(base, generator=replace(base.generator, **changes))

    kinds = get_args(Augmentation)
    rl = replace(rl, loop=replace(rl.loop, epochs=rl.loop.epochs or 1))
    rows = {
        f"negatives: {kind}, ratio {ratio}": replace(
            base, retriever=replace(base.retriever, negatives=kind, negative_ratio=ratio)
        )
        for kind, ratios in (
            ("random", [3]),
            ("bm25", [3]),
            ("self_mined", [3]),
            ("number_aware", [1, 3, 5]),
        )
        for ratio in ratios
    }
    rows |= {f"augmentation: {kind}": generator(augmentations=(kind,)) for kind in kinds}
    return rows | {
        "consistency RL": replace(base, consistency=rl),
        "consistency RL as in the paper": replace(
            base, consistency=replace(rl, samples=1, supervised_weight=0)
        ),
        "all augmentations, then RL": replace(generator(augmentations=kinds), consistency=rl),
        "curriculum order": generator(order="curriculum"),
        "AdamW in place of Muon": generator(
            loop=replace(base.generator.loop, optimizer="adamw", batch_size=16, learning_rate=2e-3)
        ),
        "no generated questions": generator(synthetic=0),
        "no retold questions": generator(retold=0),
        "another seed": generator(seed=base.generator.seed + 1),
        "ensemble of 2 generators": generator(members=2),
        "ensemble of 2 retrievers": replace(base, retriever=replace(base.retriever, members=2)),
        "reranker": replace(
            base, bundle=replace(base.bundle, reranker=replace(reranker, members=reranker.members or 1))
        ),
        "facts ranked by use": replace(base, bundle=replace(base.bundle, rerank_facts=True)),
        "gold facts": replace(base, gold_facts=True),
    }


class Lab:
    def __init__(self, work: Path, base: Variant) -> None:
        paths = [project.PREPARED / f"{split}.jsonl" for split in ("train", "holdout", "dev")]
        self.train, self.holdout, self.dev = map(load_records, paths)
        self.work, self.base, self.data = work, base, list(map(sha256, paths))

    def _place(self, name: str, *inputs: object) -> Path:
        return self.work / f"{name}-{hashlib.sha256(repr((self.data, inputs)).encode()).hexdigest()[:12]}"

    def _trained(self, train: Callable[..., None], *arguments: object) -> Path:
        out = self._place(train.__name__, *arguments)
        if not out.exists():
            train(self.train, self.holdout, *arguments, out, out.with_suffix(".checkpoints"))
        return out

    def _ensemble(self, train: Callable[..., None], *arguments: Any) -> Path:
        """Its members differ in their seeds, and are the models of other rows."""
        *upstream, settings = arguments
        seeds = range(settings.seed, settings.seed + settings.members)
        parts = [self._trained(train, *upstream, replace(settings, members=1, seed=seed)) for seed in seeds]
        if len(parts) == 1:
            return parts[0]
        out = self._place("ensemble", parts)
        save_design(out, replace(load_design(parts[0]), members=len(parts)))
        for member, part in enumerate(parts):
            shutil.copy(member_file(part, 0), member_file(out, member))
        return out

    def results(self, variant: Variant) -> list[Result]:
        path = self._place("results", variant, self.base.retriever).with_suffix(".jsonl")
        if not path.exists():
            retriever = self._trained(train_retriever, self.base.retriever)
            generator = self._ensemble(train_generator, retriever, variant.generator)
            if variant.consistency:
                generator = self._trained(train_consistency, retriever, generator, variant.consistency)
            retriever = self._ensemble(train_retriever, variant.retriever)
            bundle = path.with_suffix(".bundle")
            assemble_bundle(self.train, self.holdout, retriever, generator, variant.bundle, {}, bundle)
            save_results(path, evaluate(Answerer.load(bundle), self.dev, variant.gold_facts))
            shutil.rmtree(bundle)
        return load_results(path)


def row(name: str, baseline: list[Result], results: list[Result]) -> str:
    by_source = defaultdict(lambda: ([], []))
    for pair in zip(baseline, results, strict=True):
        for side, result in zip(by_source[pair[0].source], pair, strict=True):
            side.append(result)
    cells = []
    for _, (before, after) in sorted(by_source.items()):
        test = paired(before, after)
        cells.append(f"{100 * test.candidate:.1f}")
        if results is not baseline:
            cells[-1] += f" ({100 * test.difference:+.1f}; {100 * test.low:+.1f} to {100 * test.high:+.1f})"
    pairs = [
        pair for pair in zip(baseline, results, strict=True) if pair[0].gold_facts and pair[0].turn is None
    ]
    recall = sum(new.found_at_3 / new.gold_facts for _, new in pairs) / len(pairs)
    gains = [(new.found_at_3 - old.found_at_3) / old.gold_facts for old, new in pairs]
    cells.append(f"{100 * recall:.1f}")
    overall = paired(baseline, results)
    verdict = "helps" if overall.low > 0 else "harms" if overall.high < 0 else "did not help"
    if any(gains):
        gain = interval(gains, [old.page for old, _ in pairs])
        cells[-1] += f" ({100 * gain['value']:+.1f}; {100 * gain['low']:+.1f} to {100 * gain['high']:+.1f})"
        if gain["low"] > 0 or gain["high"] < 0:
            verdict += f"; {'raises' if gain['low'] > 0 else 'lowers'} recall"
    return f"| {name} | {' | '.join(cells)} | {'' if results is baseline else verdict} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--profile", help="default: the one chosen in params.yaml")
    parser.add_argument("--only", nargs="+", default=[""], metavar="TEXT", help="rows whose name holds TEXT")
    parser.add_argument("--list", action="store_true", help="print the rows' names and stop")
    parser.add_argument("--work", type=Path, default=Path("checkpoints/ablations"))
    parser.add_argument("--out", type=Path, default=Path("reports/ablations.md"))
    args = parser.parse_args()
    params = project.read_params(project.PARAMS)
    name = args.profile or project.read_profile(project.PARAMS)["profile"]
    if name not in params["profiles"]:
        parser.error(f"{project.PARAMS} has no profile {name}")
    kinds = {"retriever": RetrieverSettings, "generator": GeneratorSettings}
    kinds |= {"consistency": ConsistencySettings, "bundle": BundleSettings}
    retriever, generator, rl, bundle = (
        build(kind, params["profiles"][name].get(stage, {}), f"{name}.{stage}")
        for stage, kind in kinds.items()
    )
    base = Variant(
        replace(retriever, members=1, negatives="all"),
        replace(generator, members=1, augmentations=(), order="shuffled"),
        replace(bundle, reranker=RerankerSettings(members=0), rerank_facts=False, synthetic=0),
    )
    chosen = {
        title: v
        for title, v in variants(base, rl, bundle.reranker).items()
        if any(text in title for text in args.only)
    }
    if args.list:
        print("\n".join(chosen))
        return
    gc.set_threshold(100_000)  # millions of small objects, and few cycles
    lab = Lab(args.work, base)
    baseline = lab.results(base)
    columns = [
        "change",
        *sorted({result.source for result in baseline}),
        "recall at 3, single questions",
        "on both together",
    ]
    lines = [f"| {' | '.join(columns)} |", "|---" * len(columns) + "|", row("baseline", baseline, baseline)]
    for title, variant in chosen.items():
        lines.append(row(title, baseline, lab.results(variant)))
        write_text(args.out, "\n".join(lines) + "\n")
    print("\n".join(lines))


if __name__ == "__main__":
    try:
        main()
    except FinreasonError as error:
        raise SystemExit(f"ablations: {error}") from None
