"""The smallest models that still learn."""

from finreason.datasets.sample import sample_records
from finreason.models.design import EncoderSettings
from finreason.training.assemble import BundleSettings, assemble_bundle
from finreason.training.loop import LoopSettings
from finreason.training.objectives.generator import GeneratorSettings, train_generator
from finreason.training.objectives.reranker import RerankerSettings
from finreason.training.objectives.retriever import RetrieverSettings, train_retriever

ENCODER = EncoderSettings(width=48, layers=1, word_width=24, convolutions=1, dropout=0.0, word_dropout=0.0)


def loop(epochs, **more):
    return LoopSettings(**{"epochs": epochs, "learning_rate": 6e-3, "device": "cpu", **more})


def train_bundle(folder):
    train, holdout = sample_records("train", 50), sample_records("dev", 8)
    retriever = RetrieverSettings(ENCODER, loop(1), synthetic=0)
    generator = GeneratorSettings(ENCODER, loop(8), synthetic=100, members=1)
    train_retriever(train, holdout, retriever, folder / "retriever", folder / "checkpoints")
    train_generator(train, [], folder / "retriever", generator, folder / "generator", folder / "checkpoints")
    parts = (folder / "retriever", folder / "generator")
    settings = BundleSettings(beam=4, reranker=RerankerSettings(width=16, synthetic=100), synthetic=60)
    assemble_bundle(train, holdout, *parts, settings, {"sample": True}, folder / "bundle")
    return folder / "bundle"
