from dataclasses import replace

from tiny import loop

from finreason.datasets.sample import sample_records
from finreason.evaluation.folds import Folds
from finreason.models.bundle import read_manifest
from finreason.training import folds
from finreason.training.assemble import BundleSettings
from finreason.training.objectives.consistency import ConsistencySettings
from finreason.training.objectives.generator import GeneratorSettings
from finreason.training.objectives.reranker import RerankerSettings
from finreason.training.objectives.retriever import RetrieverSettings

TRAIN, HOLDOUT = sample_records("train", 4), sample_records("dev", 3)
OWN = [replace(record, source="acme") for record in sample_records("test", 6)]


def test_each_own_page_is_answered_once_by_an_update_that_never_saw_it(tiny_bundle, tmp_path, monkeypatch):
    start, trainings, real = str(tiny_bundle), [], folds.Recipe.train
    recipe = folds.Recipe(
        RetrieverSettings(loop=loop(0), start=start),
        GeneratorSettings(loop=loop(1, max_steps=2), synthetic=0, reasked=5, start=start),
        ConsistencySettings(loop=loop(0, keep="best")),
        BundleSettings(beam=2, reranker=RerankerSettings(start=start), synthetic=10, folds=2),
    )

    def watched(self, train, holdout, folder):
        bundle = real(self, train, holdout, folder)
        trainings.append(({r.page.digest for r in (*train, *holdout)}, read_manifest(bundle)["files"]))
        return bundle

    monkeypatch.setattr(folds.Recipe, "train", watched)
    twin = replace(OWN[0], source="finqa", page=replace(OWN[0].page, id="under another name"))
    done = folds.cross_validate([*TRAIN, twin, *OWN], HOLDOUT, recipe)

    assert sorted(r.id for r in done.results) == sorted(
        r.turn_id(i) for r in OWN for i in range(len(r.turns))
    )
    everything, before = {r.page.digest for r in (*TRAIN, *HOLDOUT, *OWN)}, read_manifest(tiny_bundle)
    for fold, (seen, files) in zip(folds.folds_of(OWN, 2), trainings, strict=True):
        assert everything - seen == {record.page.digest for record in fold}
        assert [name for name in files if files[name] != before["files"][name]] == [
            "generator/member-0.safetensors"
        ]
    assert done.starts == [before["fingerprint"]]
    done.save(tmp_path / "folds")
    assert Folds.load(tmp_path / "folds") == done
    assert folds.cross_validate(TRAIN, HOLDOUT, recipe).results == []
