import shutil
import subprocess

from project_copy import GIT, ROOT

from finreason.models.bundle import PACKAGED


def test_a_checkout_with_git_for_windows_settings_keeps_every_byte(tmp_path):
    names = [(PACKAGED / "manifest.json").relative_to(PACKAGED.parents[2]), "run", "params.yaml"]
    for name in (*names, ".gitattributes"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    for words in ("init -q", "add .", "commit -qm Copy", "clone -q -c core.autocrlf=true . windows"):
        subprocess.run([*GIT, *words.split()], cwd=tmp_path, check=True)
    for name in names:
        assert (tmp_path / "windows" / name).read_bytes() == (ROOT / name).read_bytes()
