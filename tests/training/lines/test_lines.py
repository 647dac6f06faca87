import numpy as np
import pytest
import torch

import finreason
from finreason.datasets.filings.sample import sample_ciks, sample_filing
from finreason.features.lines.index import LineIndex
from finreason.features.lines.matching import mention_of
from finreason.models.line_retriever import SCOPES, LineRetriever
from finreason.models.numpy.layers import Weights
from finreason.models.torch.line_retriever import LineClassifier, LineRanker
from finreason.training.lines.labels import truths
from finreason.training.lines.retriever import LineRetrieverSettings, _weights, train_line_retriever
from finreason.training.loop import LoopSettings


def test_numpy_gives_what_torch_trained():
    torch.manual_seed(0)
    classifier, ranker = LineClassifier(4, 3, 8).eval(), LineRanker(2, 8).eval()
    weights = Weights(_weights("classifier", classifier) | _weights("ranker", ranker))
    model = LineRetriever(["bias", "a", "b", "c"], ["x", "y", "z"], ["f", "g"], weights)
    with torch.no_grad():
        scores = classifier([np.array([0, 1, 3]), np.array([0])])
        ranked = ranker(torch.tensor([[1.0, 0.0], [0.5, 2.0]]))
    beliefs = model.classify([["a", "c", "never seen"], []])
    assert beliefs.classes["y"] == pytest.approx(scores[:, :-SCOPES].softmax(-1)[:, 1].numpy(), abs=1e-3)
    assert beliefs.whole == pytest.approx(scores[:, -SCOPES].sigmoid().numpy(), abs=1e-3)
    rows = [{"f": 1, "never seen": 9}, {"f": 0.5, "g": 2}]
    assert model.scores(rows) == pytest.approx(ranked.numpy(), abs=1e-3)


def test_tags_teach_it_the_lines_of_an_untagged_filing_of_another_company(tmp_path):
    def filing(cik):
        (path := tmp_path / f"{cik}.htm").write_text(sample_filing(cik), encoding="utf-8")
        return finreason.read_report(path)

    brief = LoopSettings(epochs=8, batch_size=64, learning_rate=2e-2, device="cpu")
    settings = LineRetrieverSettings(width=16, sheets=1, classifier=brief, ranker=brief)
    trained = train_line_retriever([filing(cik) for cik in sample_ciks("train", 4)], [], settings)
    trained.save(tmp_path / "model")
    model, unseen = LineRetriever.load(tmp_path / "model"), filing(sample_ciks("dev", 1)[0])
    index = LineIndex(unseen.untagged(), model.classify)
    truth = truths(unseen, index.series)
    for name, concept in (("net income", "NetIncomeLoss"), ("total assets", "Assets")):
        best, chance = model.rank(index, mention_of(name))[0]
        assert truth[best].tag.concept == f"us-gaap:{concept}"
        assert chance > 0.5
