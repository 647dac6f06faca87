"""Optimising a language model's prompt with DSPy, stage by stage through the curriculum.

At each stage BootstrapFewShot has the prompt so far attempt that stage's questions. Those that it gets
right become demonstrations, and labelled ones make up the number. The longer prompt is kept unless it
does worse on held-out pages.
"""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from finreason.config import require
from finreason.datasets.records import STAGES, Record
from finreason.errors import InputError
from finreason.files import copy_folder, replacing
from finreason.models.bundle import PROMPTED, write_manifest
from finreason.models.llm import Caller, Endpoint, Prompt, inputs_of, program_in
from finreason.models.numpy.loading import load_scorers
from finreason.models.retrieval import FactScorer, best_first, score_facts
from finreason.training.examples import Example, examples_of, result_of


@dataclass(frozen=True)
class PromptSettings:
    demonstrations: int = 2  # from each stage
    attempts: int = 20  # the most questions that are tried at each stage
    holdout: int = 50  # questions that decide whether a longer prompt is kept

    def __post_init__(self) -> None:
        require(min(self.demonstrations, self.attempts, self.holdout) > 0, "every count must be positive")


def _draw(records: Sequence[Record], count: int) -> list[Example]:
    rng = random.Random(0)
    examples = examples_of(rng.sample(list(records), min(count, len(records))))
    return rng.sample(examples, min(count, len(examples)))


def _shown(
    examples: list[Example], retrievers: Sequence[FactScorer], count: int, gold: bool
) -> list[dict[str, str]]:
    """With `gold`, for demonstrations only, missing gold facts displace the worst."""
    shown = []
    for example, scores in zip(
        examples, score_facts(retrievers, [each.query for each in examples]), strict=True
    ):
        ranked = [*(example.facts if gold else ()), *best_first(scores)]
        shown.append(inputs_of(example.query, list(dict.fromkeys(ranked))[:count]))
    return shown


def _right(text: str, example: Example) -> bool:
    program = program_in(text, example.query)
    return program is not None and result_of(program, example) == result_of(example.program, example)


def _bootstrap(
    caller: Caller, prompt: Prompt, examples: list[Example], shown: list[dict[str, str]], count: int
) -> tuple[dict[str, str], ...]:
    def metric(instance: Any, prediction: Any, trace: Any = None) -> bool:
        return _right(prediction.program, examples[instance.number])

    instances = [
        caller.dspy.Example(**inputs, program=str(example.program), number=number).with_inputs(*inputs)
        for number, (example, inputs) in enumerate(zip(examples, shown, strict=True))
    ]
    optimiser = caller.dspy.BootstrapFewShot(
        metric, max_bootstrapped_demos=count, max_labeled_demos=0, max_errors=len(instances) + 1
    )
    with caller.context():
        compiled = optimiser.compile(
            caller.module(Prompt()), teacher=caller.module(prompt), trainset=instances
        )
    solved = {demo.question for demo in compiled.demos}
    chosen = [*compiled.demos, *(instance for instance in instances if instance.question not in solved)][
        :count
    ]
    return tuple({name: str(demo[name]) for name in ("facts", "question", "program")} for demo in chosen)


def optimise_prompt(
    train: Sequence[Record],
    holdout: Sequence[Record],
    retriever: Path,
    endpoint: Endpoint,
    settings: PromptSettings,
    lineage: dict[str, Any],
    out: Path,
) -> None:
    """Write the bundle to `out`."""
    caller, retrievers, held = Caller(endpoint), load_scorers(retriever), _draw(holdout, settings.holdout)
    if not held:
        raise InputError("there are no held-out questions to judge a prompt on")
    asked = _shown(held, retrievers, endpoint.facts, gold=False)

    def accuracy(candidate: Prompt) -> float:
        pairs = zip(asked, held, strict=True)
        return sum(_right(caller.write(candidate, inputs), example) for inputs, example in pairs) / len(held)

    prompt, best = Prompt(), accuracy(Prompt())
    print(f"With no demonstrations: {best:.1%} of {len(held)} held-out questions")
    for stage in STAGES:
        if examples := _draw([record for record in train if record.stage == stage], settings.attempts):
            shown = _shown(examples, retrievers, endpoint.facts, gold=True)
            added = _bootstrap(caller, prompt, examples, shown, settings.demonstrations)
            longer = replace(prompt, demonstrations=prompt.demonstrations + added)
            score = accuracy(longer)
            print(
                f"With {stage} ones added: {score:.1%}, so they are {'kept' if score >= best else 'dropped'}"
            )
            prompt, best = (longer, score) if score >= best else (prompt, best)
    with replacing(out) as draft:
        copy_folder(retriever, draft / "retriever")
        fields = {"kind": PROMPTED, "endpoint": asdict(endpoint), "prompt": asdict(prompt), "accuracy": best}
        write_manifest(draft, fields, lineage)
