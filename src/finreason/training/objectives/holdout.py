"""A generator's score on held-out pages while it trains. Earlier turns are given their labels."""

import random
from collections.abc import Sequence

from finreason.answering.candidates import propose
from finreason.models.design import Design
from finreason.models.retrieval import FactScorer
from finreason.models.torch.generator import Generator
from finreason.program.grammar import DECLINE
from finreason.training.examples import Example, result_of
from finreason.training.objectives.likelihood import offers

_ENOUGH = 1500  # examples; the score is taken after every epoch


class Holdout:
    def __init__(self, examples: Sequence[Example], retrievers: Sequence[FactScorer], design: Design) -> None:
        examples = random.Random(0).sample(examples, min(len(examples), _ENOUGH))
        self.choices = offers(examples, retrievers, design, gold=False)
        self.answers = [result_of(example.program, example) for example in examples]

    def measure(self, model: Generator) -> dict[str, float]:
        proposals = propose([model.pointer()], self.choices, 4, [(DECLINE,)] * len(self.choices))
        right = [
            bool(proposal.candidates) and proposal.candidates[0].result == answer
            for proposal, answer in zip(proposals, self.answers, strict=True)
        ]
        return {"holdout_accuracy": sum(right) / len(right)} if right else {}
