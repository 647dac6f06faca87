"""Training the generator that reads working tables, on patterns of wording in wordings.txt."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from torch import Tensor

from finreason.answering.working.fit import is_cue
from finreason.answering.working.table import (
    CALCULATIONS,
    EARLIER,
    FIGURES,
    LATER,
    OVER_PERIODS,
    working_query,
)
from finreason.answering.working.timeframe import timeframe
from finreason.answering.working.tokens import Token, is_asking, tokens_of
from finreason.config import require
from finreason.documents.periods import Calendar, Period
from finreason.features.vocabulary import Vocabulary
from finreason.features.words import split_words
from finreason.models.decoding.choices import offer
from finreason.models.design import Design, EncoderSettings, save_design
from finreason.models.torch.generator import Generator
from finreason.models.torch.storage import save_member
from finreason.program import Program, Step
from finreason.program.infix import from_infix
from finreason.training.examples import Example
from finreason.training.loop import LoopSettings, Run, fit, in_batches, seeded
from finreason.training.objectives.likelihood import log_likelihoods
from finreason.training.synthetic.wording import choose
from finreason.training.targets import Target, target_for

_IN_PERCENT = {"change": "growth", "fall": "growth", "minus": "excess"}  # what "in percent" makes of them
_AMOUNTS = ("lookup", "change", "fall", "plus", "minus", "three", "remainder", *OVER_PERIODS)
_RUNS = (
    "the last three years",
    "2022, 2023 and 2024",
    "2023 and 2024",
    "2022-2024",
    "2022 to 2024",
    "2022 through 2024",
)
# What people put around a question without changing it. A word that training never saw must tell nothing.
_ASIDES = (
    *"total reported please just only overall exactly express calculate compute using".split(),
    *"on with for at in as it that".split(),
    *"and , , ( ) : if i is was what figure amount result number looking take".split(),
    *"give me balance full fiscal".split(),
    *("end of", "year end", "at the end of", "as reported", "came to what", "work it out", "as shown"),
)
_UNSEEN = "unseen"
_CALENDAR = Calendar(latest=2024 * 12 + 12)


@dataclass(frozen=True)
class WorkingGeneratorSettings:
    encoder: EncoderSettings = field(
        default_factory=lambda: EncoderSettings(
            width=64, layers=1, word_width=32, convolutions=0, word_dropout=0.06
        )
    )
    loop: LoopSettings = field(
        default_factory=lambda: LoopSettings(
            epochs=3,
            batch_size=64,
            optimizer="muon",
            learning_rate=8e-3,
            weight_decay=0.2,
            averaging=0.1,
            device="cpu",
        )
    )
    questions: int = 16_000
    members: int = 2

    def __post_init__(self) -> None:
        require(min(self.questions, self.members) > 0, "questions and members must be positive")


@cache
def _patterns() -> list[tuple[str, str]]:
    sections = re.split(
        r"(?m)^\[(\w+)\]$", Path(__file__).with_name("wordings.txt").read_text(encoding="utf-8")
    )
    pairs = zip(sections[1::2], sections[2::2], strict=True)
    patterns = [
        (kind, line) for kind, lines in pairs for line in lines.splitlines() if line and line[0] != "#"
    ]
    # A question with a strange word is declined before the generator sees it.
    seen = [
        one
        for one in patterns
        if one[0] != "decline" or all(map(is_asking, re.findall(r"\b[a-z]{2,}", one[1])))
    ]
    return seen + [one for one in seen if one[0] == "lookup"]


@cache
def _neutral_words() -> list[str]:
    """Words of the look-ups that call for no calculation, as often as they stand there."""
    words = re.findall(r"\b[a-z]{2,}", " ".join(line for kind, line in _patterns() if kind == "lookup"))
    return [
        word for word in words if not is_cue(word) and word not in ("and", "to", "from", "sum", "than", "of")
    ]


def _varied(kind: str, text: str, rng: random.Random) -> tuple[str, str]:
    """With a unit asked for at its end, or its period moved or left out."""
    chance, plain = rng.random(), kind.removeprefix("segment_")
    if chance < 0.12 and not re.search(r"dollar|\$|point|absolute|amount|million", text):
        if plain in _IN_PERCENT and (kind == plain or plain != "minus"):
            kind, text = kind.replace(plain, _IN_PERCENT[plain]), f"{text} in percent"
        elif plain in ("lookup", "growth", "share", "average", "joint_share"):
            text += " in percent"
    elif chance < 0.24 and plain in _AMOUNTS:
        text += choose("( in dollars| in dollars|, in dollars| in percentage points)", rng)
    if rng.random() < 0.15 and (period := re.search(r" (?:in|for|during) \{t\}| from \{a\} to \{b\}", text)):
        rest = text.replace(period[0], "")
        text = rng.choice(
            [
                f"{period[0]}, {rest}",
                rest + period[0],
                rest,
                rest.replace("{x}", "{t} {x}") if "{t}" in period[0] else text,
            ]
        )
    return kind, text


def working_example(rng: random.Random) -> Example:
    kind, pattern = rng.choice(_patterns())
    if kind == "lookup" and rng.random() < 0.1:  # a named ratio is looked up like any line
        pattern = (
            choose(
                "(how many times did|how many days|what percent was|what ratio is|how long was"
                "|what multiple is) ",
                rng,
            )
            + "{x} in {t}"
        )
    kind, text = _varied(kind, choose(pattern, rng), rng)
    slots = {"t": "2024", "a": "2023", "b": "2024", "n": rng.choice(_RUNS), "c": "company"}
    segments = {"s", "r"}
    if (
        kind in ("share", "minus", "exceeds", "excess") and rng.random() < 0.15
    ):  # one of two lines is a segment of the other
        segments.add(rng.choice("xy") if kind != "share" else "x")
    tokens = [
        Token("", term=token.word[4:], segment=token.word[4:] in segments)
        if token.word.startswith("slot")
        else token
        for token in tokens_of(text.format_map({name: f"slot{name}" for name in "xyzsr"} | slots))
    ]
    if kind == "lookup" and rng.random() < 0.4:
        words = rng.choices(
            [*_neutral_words()[::8], *[_UNSEEN] * 30, "of", "is", "was", "did", "to"], k=rng.randint(0, 7)
        )
        tokens = [*(token for token in tokens if not token.word), *map(Token, words)]
        rng.shuffle(tokens)
        tokens = tokens_of(choose("(what|how much|which is|i want|)", rng)) + tokens
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 3] if len(tokens) > 2 else [1, 2, 3, 4, 6])):
        at = rng.choice([0, len(tokens), rng.randint(0, len(tokens))])
        tokens[at:at] = tokens_of(rng.choice([rng.choice(_ASIDES), rng.choice(_neutral_words()), _UNSEEN]))
    rows = list({token.term: token for token in tokens if token.term is not None}.values())
    query = working_query(timeframe(tokens, _CALENDAR, Period(_CALENDAR.latest, 12)), rows)
    places = {row.term: place for place, row in enumerate(rows)}
    if kind.startswith("segment_"):
        kind = kind.removeprefix("segment_")
        places |= {"x": places["s"], "y": places.get("r", places["x"])}
    if kind in OVER_PERIODS:
        return Example(
            query, Program((Step(f"table_{kind}", query.view.page.table[places["x"] + 1][0], "none"),))
        )

    def figure(name: str) -> str:
        return (
            name
            if name.startswith("const")
            else FIGURES[places[name[0]]][(EARLIER if name[1:] else LATER) - 1]
        )

    return Example(query, from_infix(CALCULATIONS[kind], figure) if kind != "decline" else None)


@dataclass(frozen=True)
class _Objective:
    targets: list[Target]
    loop: LoopSettings
    seed: int

    def batches(self, epoch: int) -> list[list[Target]]:
        rng = random.Random(f"{self.seed} {epoch}")
        return in_batches(self.targets, self.loop.batch_size, lambda target: len(target.inputs.words), rng)

    def loss(self, model: Generator, targets: Sequence[Target]) -> Tensor:
        return -log_likelihoods(model, targets)[0].mean()

    def measure(self, model: Generator) -> dict[str, float]:
        return {}


def train_working_generator(
    settings: WorkingGeneratorSettings, out: Path, member: int, seed: int = 0
) -> None:
    """One member of the ensemble. Each draws questions of its own, and all have one vocabulary."""
    rng = random.Random(seed)
    texts = (working_example(rng).query.question.replace(_UNSEEN, "") for _ in range(settings.questions))
    design = Design(settings.encoder, settings.members, Vocabulary.fit(map(split_words, texts)))
    save_design(out, design)
    with seeded(own := seed * 1000 + member):
        rng, targets = random.Random(own), list[Target]()
        for example in (working_example(rng) for _ in range(settings.questions)):
            choices = offer(example.query, list(range(1, example.query.view.table.height)), design.vocabulary)
            targets += filter(None, [target_for(choices, example.program)])
        model = Generator(design.encoder, design.vocabulary)
        fit(model, _Objective(targets, settings.loop, own), settings.loop, Run("working generator", seed=own))
    save_member(out, member, model)
