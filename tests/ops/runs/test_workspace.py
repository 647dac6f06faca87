"""What workers pass to each other through the remote."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from project_copy import ROOT, isolated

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


@pytest.mark.parametrize("scheme", ["file://", ""])
def test_an_interrupted_upload_leaves_the_old_file(source, tmp_path, monkeypatch, scheme):
    monkeypatch.setenv("FINREASON_REMOTE", f"{scheme}{tmp_path}")
    (tmp_path / "finreason/pointers").mkdir(parents=True)
    snapshots.write_pointer("kept", "old")

    def cut_short(read, written):
        written.write(read.read(1))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "copyfileobj", cut_short)
        snapshots.write_pointer("kept", "new")
    assert snapshots.read_pointer("kept") == "old"


def test_a_snapshot_that_was_cut_short_is_written_again(source):
    write_text(source / project.INCOMING / "acme.json", "one")
    snapshot = scheduled.collect()
    for part in Path(remote.address(), "finreason/snapshots").iterdir():
        part.write_bytes(part.read_bytes()[:10])
    assert scheduled.collect() == snapshot and incoming(snapshot) == {"acme.json": "one"}


def test_the_product_and_dvc_use_one_remote(source, tmp_path, monkeypatch):
    def dvc(*words):
        done = subprocess.run(
            ["dvc", *words], cwd=source, env=isolated(tmp_path), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    assert remote.address() == str(home() / "remote")
    remote.tell_dvc(source)
    assert dvc("config", "remote.finreason.url") == remote.address()
    monkeypatch.setenv("FINREASON_HOME", str(tmp_path / "moved"))
    assert remote.address() == str(tmp_path / "moved/remote")
    dvc("remote", "modify", "finreason", "url", "s3://team/dvc")
    assert remote.address() == "s3://team/dvc"


def test_a_clone_that_has_not_pulled_its_labels_is_not_collected(source):
    write_text(source / "data/incoming.dvc", "outs: [{path: incoming, nfiles: 3}]")
    with pytest.raises(InputError, match="dvc pull"):
        scheduled.collect()


def test_a_runs_profile_applies_to_its_snapshot_alone(source):
    with workspace.scratch_folder() as folder:
        snapshots.restore(scheduled.collect("quick"), folder)
        assert [project.read_profile(at / project.PARAMS)["profile"] for at in (folder, source)] == [
            "quick",
            "cpu",
        ]
    with pytest.raises(InputError, match="has no profile fast; the profiles are smoke"):
        scheduled.collect("fast")
