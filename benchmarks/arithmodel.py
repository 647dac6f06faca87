"""ArthModel on its test sets, beside its base model alone and fine-tuned without the module.

    python benchmarks/arithmodel.py [--tuning N] [--baseline-questions N]

Run it in the project's root after `./run --arithmodel`, once for a released model. A baseline is marked
right if the right figure is the last or the only new one in its reply, to four significant digits where
the exact result does not end. ArthModel's reply must state the figure exactly, and no other.
"""

import argparse
import random
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

from finreason.arith import scoring
from finreason.arith.converter import Converter
from finreason.arith.data import expressions
from finreason.arith.data.examples import load_sets
from finreason.arith.language import CHAT, Language
from finreason.arith.model import BASE, TINY, ArthModel
from finreason.arith.train_adapters import (
    AdapterSettings,
    Learned,
    chat_line,
    length,
    mean_loss,
    token_losses,
)
from finreason.arith.train_module import exact_share
from finreason.arith.writing import ReplyWriter, write
from finreason.ops import project
from finreason.training.loop import Run, fit, in_batches


class WithoutModule:
    """The chat adapter learns to reply to the questions with no result injected."""

    def __init__(self, language, examples, size):
        self.language, self.size = language, size
        self.lines = [chat_line(language, example) for example in examples]

    def batches(self, epoch):
        return in_batches(self.lines, self.size, length, random.Random(epoch))

    def loss(self, model, examples):
        with self.language.using(CHAT):
            return token_losses(self.language, examples).mean()

    def measure(self, model):
        return {}


def leniently_right(example, reply):
    wanted = Fraction(example.answer.removesuffix("%"))
    rounded = wanted != expressions.evaluate(expressions.from_postfix(example.postfix))
    given = scoring.figures_in(example.instruction)
    figures = scoring.figures_in(reply)
    new = [figure for figure in figures if figure not in given]
    return any(
        abs(Fraction(figure.removesuffix("%")) - wanted) <= abs(wanted) * rounded * Fraction(5, 10_000)
        for figure in figures[-1:] + new[: len(set(new)) == 1]
    )


def show(name, rights):
    print(f"{name:<58}{sum(rights):>6} of {len(rights):<6} {sum(rights) / len(rights):.1%}", flush=True)


def unaided(name, language, adapter, sets):
    for title, examples in sets.items():
        writers = [ReplyWriter(language, example.instruction) for example in examples]
        write(language, adapter, writers)
        show(
            f"{name}, {title}", [leniently_right(e, w.reply) for e, w in zip(examples, writers, strict=True)]
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", type=int, help="examples for the fine-tuned baseline (default: all)")
    parser.add_argument("--baseline-questions", type=int, help="of each set (default: all)")
    args = parser.parse_args()
    sets = load_sets(project.ARITH_SETS, "test", "unseen", "expressions", "frozen", "unfrozen", "mixed")
    model = ArthModel.load(project.ARITH_BUNDLE)
    language, count = model.language, len(sets["expressions"])
    print(f"The module is exact on {exact_share(model.converter, sets['expressions']):.2%} of {count:,}")

    results = scoring.evaluate(model, [example.as_record() for example in sets["test"]])
    show("ArthModel, test", [result.right for result in results if result.gold_program])
    for kind in sorted({result.source for result in results}):
        show(f"    {kind}", [result.right for result in results if result.source == kind])
    show("    routing", [bool(result.program) == bool(result.gold_program) for result in results])
    unseen = scoring.evaluate(model, [example.as_record() for example in sets["unseen"]])
    show("ArthModel, unseen wordings", [result.right for result in unseen])
    general = [chat_line(language, example) for example in sets["test"] if not example.postfix]
    ours, base = (mean_loss(language, general, adapter) for adapter in (CHAT, None))
    print(
        f"Loss on {len(general)} general instructions: {ours:.3f}; the base model's is {base:.3f}", flush=True
    )

    asked = {
        name: [e for e in sets[name] if e.postfix][: args.baseline_questions] for name in ("test", "unseen")
    }
    unaided("the base model", language, None, asked)
    source = language.settings.base
    fresh = Language(
        language.settings, str(project.ARITH_BUNDLE / BASE) if source == TINY else source, language.device
    )
    examples = [e for name in ("frozen", "unfrozen", "mixed") for e in sets[name] if e.postfix][: args.tuning]
    loop = project.settings_of(
        AdapterSettings, "arithmodel.adapters", project.read_profile(project.PARAMS)
    ).loop
    with TemporaryDirectory() as scratch:
        run = Run("without the module", Path(scratch, "run.pt"), "", 0, lambda *point: None)
        fit(
            Learned(fresh, Converter()),
            WithoutModule(fresh, examples, loop.batch_size),
            replace(loop, epochs=1),
            run,
        )
    unaided(f"fine-tuned on {len(examples):,} without the module", fresh, CHAT, asked)


if __name__ == "__main__":
    main()
