"""The paper's configuration, on a tiny Hugging Face encoder that is built here."""

import shutil
import string
from dataclasses import replace

import pytest
import torch
from tiny import ENCODER, loop

from finreason.answering.answerer import Answerer
from finreason.datasets.sample import sample_records
from finreason.errors import InputError
from finreason.models.decoding.choices import Reading
from finreason.models.torch.pretrained import Backbone
from finreason.training.assemble import BundleSettings, assemble_bundle
from finreason.training.objectives.consistency import ConsistencySettings, train_consistency
from finreason.training.objectives.generator import GeneratorSettings, train_generator
from finreason.training.objectives.reranker import RerankerSettings
from finreason.training.objectives.retriever import RetrieverSettings, train_retriever

GPU = pytest.param(
    "cuda", marks=[pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")]
)


class Stop(Exception):
    pass


def stop_after_an_epoch(step, metrics):
    if step > 0:
        raise Stop


@pytest.fixture
def encoder(tmp_path):
    from transformers import BertConfig, BertModel, BertTokenizer

    characters = string.ascii_lowercase + string.digits + string.punctuation
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{c}" for c in characters)]
    shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(tokens), **shape)).save_pretrained(tmp_path / "bert")
    BertTokenizer({token: i for i, token in enumerate(tokens)}).save_pretrained(tmp_path / "bert")
    return replace(ENCODER, pretrained=str(tmp_path / "bert"), max_length=128)


def test_an_encoder_is_loaded_with_no_kernels_from_the_hub(encoder, monkeypatch):
    monkeypatch.delenv("USE_HUB_KERNELS", raising=False)
    assert not Backbone(encoder, None).train().model.use_kernels


@pytest.mark.parametrize("device", ["cpu", GPU])
def test_every_objective_trains_and_resumes_and_the_bundle_stands_alone(
    encoder, device, tmp_path, capsys, monkeypatch
):
    data = sample_records("train", 2), sample_records("dev", 1)
    schedule = loop(2, device=device, batch_size=8, accumulation=2, checkpoint_seconds=0.0)
    retriever, generator, tuned = (tmp_path / name for name in ("retriever", "generator", "tuned"))
    stages = [
        (train_retriever, (RetrieverSettings(encoder, schedule, "self_mined", synthetic=0), retriever)),
        (
            train_generator,
            (retriever, GeneratorSettings(encoder, schedule, Reading(facts=3), 0, members=1), generator),
        ),
        (
            train_consistency,
            (retriever, generator, ConsistencySettings(replace(schedule, keep="best"), synthetic=0), tuned),
        ),
    ]
    for train, arguments in stages:
        with pytest.raises(Stop):
            train(*data, *arguments, tmp_path / "checkpoints", stop_after_an_epoch)
        train(*data, *arguments, tmp_path / "checkpoints")
        assert "resuming from step" in capsys.readouterr().err
    packing = BundleSettings(reranker=RerankerSettings(synthetic=0), synthetic=0)
    assemble_bundle(*data, retriever, tuned, packing, {}, tmp_path / "bundle")
    before = Answerer.load(tmp_path / "bundle").predict(data[1])
    shutil.rmtree(encoder.pretrained)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    after = Answerer.load(tmp_path / "bundle").predict(data[1])
    assert [turns[0].program for turns in after] == [turns[0].program for turns in before]
    assert any(turns[0].program for turns in after)


def test_an_encoder_that_cannot_be_loaded_is_named(tmp_path):
    settings = RetrieverSettings(replace(ENCODER, pretrained=str(tmp_path)))
    with pytest.raises(InputError, match="cannot load this encoder"):
        train_retriever(sample_records("train", 1), [], settings, tmp_path / "out", tmp_path / "checkpoints")
    assert not (tmp_path / "out").exists()
