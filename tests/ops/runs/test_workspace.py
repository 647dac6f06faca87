"""What workers pass to each other through the remote."""

import json
from pathlib import Path

import pytest
from project_copy import ROOT

from finreason.config import home
from finreason.errors import InputError
from finreason.files import write_text
from finreason.ops import project
from finreason.ops.runs import remote, scheduled, snapshots, workspace


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.delenv("FINREASON_REMOTE", raising=False)
    monkeypatch.delenv("FINREASON_INCOMING", raising=False)
    monkeypatch.delenv("FINREASON_DATA", raising=False)
    folder = tmp_path / "project"
    monkeypatch.setenv("FINREASON_PROJECT", str(folder))
    for name in ("params.yaml", "run", ".dvc/config"):
        write_text(folder / name, (ROOT / name).read_text())
    return folder


def incoming(snapshot):
    with workspace.scratch_folder() as folder:
        snapshots.restore(snapshot, folder)
        inside = folder / project.INCOMING
        return {path.as_posix(): (inside / path).read_text() for path in snapshots.files(inside, ["."])}


def test_a_snapshot_changes_only_with_its_content_and_takes_in_both_folders(source, tmp_path, monkeypatch):
    write_text(source / project.INCOMING / "acme.json", "one")
    first = scheduled.collect()
    write_text(source / project.INCOMING / "acme.json", "one")
    assert scheduled.collect() == first

    for name in ("bänk/2024 [q1].json", ".hidden", "upload.json.part"):
        write_text(tmp_path / "drop" / name, "two")
    monkeypatch.setenv("FINREASON_INCOMING", str(tmp_path / "drop"))
    assert incoming(scheduled.collect()) == {"acme.json": "one", "bänk/2024 [q1].json": "two"}
    assert incoming(first) == {"acme.json": "one"}


def test_a_drop_folder_that_is_not_there_is_not_taken_for_an_empty_one(source, tmp_path, monkeypatch):
    monkeypatch.setenv("FINREASON_INCOMING", str(tmp_path / "unmounted"))
    with pytest.raises(InputError, match=r"FINREASON_INCOMING.*unmounted"):
        scheduled.collect()


def test_the_later_export_of_corrections_stands(source, tmp_path):
    name = "corrections/labels.jsonl"
    write_text(source / project.INCOMING / name, "by hand")
    assert incoming(scheduled.collect()) == {name: "by hand"}
    write_text(tmp_path / "labels", "by monitoring")
    remote.put(tmp_path / "labels", "labels.jsonl")
    assert incoming(scheduled.collect()) == {name: "by monitoring"}
    write_text(source / project.INCOMING / name, "by hand again")
    assert incoming(scheduled.collect()) == {name: "by hand again"}


def test_a_missing_or_damaged_snapshot_is_named(source):
    with pytest.raises(InputError, match="is not there"):
        incoming("0" * 64)
    snapshot = scheduled.collect()
    Path(remote.address(), "finreason/snapshots", snapshot).write_text("{}")
    with pytest.raises(InputError, match="is damaged"):
        incoming(snapshot)


def test_a_killed_tasks_folder_is_cleared_and_a_running_ones_is_not():
    write_text(home() / "work/abandoned/data", "x")
    with workspace.scratch_folder() as running, workspace.scratch_folder() as other:
        assert {path for path in (home() / "work").iterdir() if path.is_dir()} == {running, other}
    assert not any(path.is_dir() for path in (home() / "work").iterdir())


def test_a_stage_is_checked_by_its_snapshots_suites_and_not_the_projects_later_ones(source):
    write_text(source / "expectations/file.json", "then")
    show = "from finreason.ops.validation.suites import suite_path; print(suite_path('file').read_text())"
    write_text(source / "dvc.yaml", json.dumps({"stages": {"show": {"cmd": f'python -c "{show}" > used'}}}))
    snapshot = scheduled.collect()
    write_text(source / "expectations/file.json", "now")
    with workspace.scratch_folder() as folder:
        workspace.repro(folder, ["show"], snapshots.restore(snapshot, folder))
        assert (folder / "used").read_text() == "then\n"
