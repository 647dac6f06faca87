import json
from dataclasses import replace

import pytest
from labelled import entry, write

from finreason.cli import main
from finreason.datasets.benchmarks import read_dataset
from finreason.datasets.curriculum import Curriculum
from finreason.datasets.profile import Traits, profile, traits
from finreason.datasets.records import Turn
from finreason.datasets.sample import sample_records
from finreason.datasets.study import StudySettings, draw_splits, quota_sizes

BASE = Traits(2, 3, True, False, 10, 10, 10, 0, False, False)
FITTED = Curriculum.fit([replace(BASE, pre_words=n, post_words=n, cells=n) for n in range(101)])


@pytest.mark.parametrize(
    ("change", "stage"),
    [
        ({}, "easy"),
        ({"pre_words": 65}, "easy"),  # the study's prose says P50, and its code P65
        ({"pre_words": 66}, "medium"),
        ({"type2": True}, "medium"),
        ({"turns": 5}, "medium"),
        ({"turns": 1}, "medium"),
        ({"turns": 1, "conversational": False}, "easy"),
        ({"operations": 3}, "medium"),
        ({"cells": 90}, "medium"),
        ({"non_numeric": True}, "easy"),
        ({"non_numeric": True, "cells": 81}, "hard"),
        ({"non_numeric": True, "operations": 3}, "hard"),
        ({"duplicate_columns": True}, "hard"),
        ({"operations": 4}, "hard"),
        ({"turns": 7}, "hard"),
        ({"post_words": 91}, "hard"),
    ],
)
def test_stages(change, stage):
    assert FITTED.stage(replace(BASE, **change)) == stage


def test_quotas_add_up():
    shares = StudySettings().hard_quotas
    assert list(quota_sizes(220, shares).values()) == [51, 51, 59, 44, 15]
    for total in range(100):
        sizes = quota_sizes(total, shares).values()
        assert sum(sizes) == total
        assert min(sizes) >= 0


def test_splits_are_seeded_share_no_page_and_name_unfilled_quotas():
    single = [r for r in sample_records("train", 120) if r.conversational]
    deep = (Turn("?", "add(1, 2), add(#0, 3), add(#1, 4), add(#2, 5)"),)
    train = single + [replace(r, id=f"{r.id} deep", turns=deep) for r in single]
    curriculum = Curriculum.fit([traits(record) for record in train])
    targets = {stage: {"train": 20, "valid": 5, "test": 0} for stage in ("easy", "medium", "hard")}
    drawn, sanity = draw_splits(train, [], curriculum, StudySettings(targets=targets))
    assert drawn == draw_splits(train[::-1], [], curriculum, StudySettings(targets=targets))[0]
    assert drawn != draw_splits(train, [], curriculum, StudySettings(1, targets))[0]
    page = {record.id: record.page.id for record in train}
    pages = [
        {page[key] for name in drawn if split in name for key in drawn[name]} for split in ("train", "valid")
    ]
    assert all(pages)
    assert not pages[0] & pages[1]
    assert len(set(drawn["hard_train"])) == 20
    assert sanity["splits"]["hard_train"]["deep_ops_rate"] >= 0.2
    assert {"split": "hard_train", "quota": "long_turns", "wanted": 5, "found": 0} in sanity["unfilled"]


def test_the_profile_command_counts_cells_and_escapes_text(tmp_path, capsys):
    table = [["", "2009", "2009"], ["<script>x", "$ 5", ""], ["b", "( 3.2 ) % (  % )", "n/a"]]
    path = write(tmp_path / "data.json", [{**entry(), "table": table}])
    assert main(["profile", str(path), "--json", "--html", str(tmp_path / "p.html")]) == 0
    found = json.loads(capsys.readouterr().out)
    assert [found[f"{kind}cells"] for kind in ("", "numeric_", "missing_", "unparseable_")] == [4, 2, 1, 1]
    assert (found["with_duplicate_columns"], found["flagged_pages"]) == (1, ["ACME/2009/page_1.pdf"])
    html = (tmp_path / "p.html").read_text()
    assert "&lt;script&gt;x" in html
    assert html.count("data:image/png") == 8


def test_the_studys_figures(real_data):
    found = profile(read_dataset(real_data / "convfinqa/convfinqa_dataset.json", split="dev"))
    assert [found[f"{kind}cells"] for kind in ("", "numeric_", "missing_", "unparseable_")] == [
        6159,
        6045,
        12,
        102,
    ]
    derived = profile(read_dataset(real_data / "convfinqa/dev.json"))  # this layout has no flags
    for figures in (found, derived):
        assert (figures["type2_conversations"], figures["with_duplicate_columns"]) == (121, 17)
