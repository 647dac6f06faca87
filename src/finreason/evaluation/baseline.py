"""What APOLLO's own architecture costs: RoBERTa-large reads the question with every fact, then with three.

The weights are random, which takes as long. It errs in the baseline's favour: a word or a mark counts as
one token, facts of like length are batched, and the decoder is left out.
"""

import re
import time
from collections.abc import Sequence

from finreason.datasets.records import Record
from finreason.features.page_view import PageView

ROBERTA_LARGE = {
    "hidden_size": 1024,
    "num_hidden_layers": 24,
    "num_attention_heads": 16,
    "intermediate_size": 4096,
}
_TOKEN = re.compile(r"\w+|\S")
_LONGEST, _BATCH = 512, 8


def baseline_seconds(records: Sequence[Record]) -> float:
    """For the first question of each record, on all cores."""
    import torch
    from transformers import RobertaConfig, RobertaModel

    def read(lengths: list[int]) -> None:
        mask = torch.arange(min(max(lengths), _LONGEST)) < torch.tensor(lengths)[:, None]
        encoder(torch.randint(5, 1000, mask.shape), attention_mask=mask)

    shape = {**ROBERTA_LARGE, "max_position_embeddings": _LONGEST + 2}
    encoder = RobertaModel(RobertaConfig.from_dict(shape)).eval()
    with torch.inference_mode():
        read([16])
        started = time.perf_counter()
        for record in records:
            view, question = PageView(record.page), len(_TOKEN.findall(record.turns[0].question)) + 4
            facts = sorted(len(_TOKEN.findall(view.fact_text(fact))) for fact in range(view.fact_count))
            for start in range(0, len(facts), _BATCH):
                read([question + fact for fact in facts[start : start + _BATCH]])
            read([question + 3 * sum(facts) // max(len(facts), 1)])
        return time.perf_counter() - started
