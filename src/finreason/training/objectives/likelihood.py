"""What the supervised and the reinforcement objective share: offering operands, and scoring programs."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from finreason.models.batch import pad
from finreason.models.decoding.choices import FIRST_ITEM, Choices, Reading, offer, reads_all, select_facts
from finreason.models.decoding.problem import Problem
from finreason.models.design import Design
from finreason.models.numpy.layers import FORBIDDEN
from finreason.models.retrieval import FactScorer, score_facts
from finreason.models.torch.generator import Generator
from finreason.program.grammar import FIRST_OPERAND
from finreason.training.examples import Example
from finreason.training.targets import Target


def offers(
    examples: Sequence[Example], retrievers: Sequence[FactScorer], design: Design, gold: bool
) -> list[Choices]:
    """From the retrieved facts. With `gold`, for training only, missing gold facts displace the worst."""
    reading = design.reading or Reading()
    large = [i for i, example in enumerate(examples) if not reads_all(example.query, reading)]
    ranked = dict(zip(large, score_facts(retrievers, [examples[i].query for i in large]), strict=True))
    result = []
    for i, example in enumerate(examples):
        scores = ranked.get(i, np.zeros(example.query.view.fact_count))
        facts = select_facts(example.query, scores, reading, example.facts if gold else ())
        shown = [fact for fact in facts if fact not in example.hidden]
        result.append(offer(example.query, shown, design.vocabulary, bool(design.encoder.pretrained)))
    return result


def log_likelihoods(model: Generator, targets: Sequence[Target]) -> tuple[Tensor, Tensor]:
    """Each target's log-probability, summed over its accepted actions; and the side head's mean loss."""
    device = model.device
    problem = Problem([t.inputs for t in targets], [t.table for t in targets])
    actions, accepted = (
        torch.from_numpy(pad([getattr(target, name) for target in targets])).to(device)
        for name in ("actions", "accepted")
    )
    scores, used_logits = model(problem, pad([target.prefixes for target in targets]), actions)
    chosen = scores.masked_fill(~accepted, FORBIDDEN).logsumexp(-1) * accepted.any(-1)
    used = np.zeros(used_logits.shape, np.float32)
    for row, target in zip(used, targets, strict=True):
        row[target.table[target.actions[target.actions >= FIRST_ITEM] - FIRST_OPERAND, 0].astype(int)] = 1
    side = torch.nn.functional.binary_cross_entropy_with_logits(
        used_logits.float(),
        torch.from_numpy(used).to(device),
        torch.from_numpy(problem.batch.item_mask).to(device).float(),
        reduction="sum",
    )
    return chosen.sum(1), side / len(targets)
