"""An installed Passo runs away from its checkout."""

import re
import shutil
import subprocess
import sys
import sysconfig
import urllib.request
import venv
from pathlib import Path

import pytest

from scripts.harness import ROOT, start_server

pytestmark = pytest.mark.slow


def call(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def clone(tmp_path):
    """The working tree as a fresh repository, with none of the files that git ignores."""
    folder = tmp_path / "clone"
    for name in call("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    call("git", "init", cwd=folder)
    call("git", "add", ".", cwd=folder)
    call(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Test", cwd=folder
    )
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_serves_when_installed(source, clone, tmp_path):
    target = f"git+{clone.as_uri()}"
    if source == "wheel":
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, clone)
        target = next(tmp_path.glob("*.whl"))
    home = tmp_path / "venv"
    venv.create(home)
    call(sys.executable, "-m", "pip", "--python", home / "bin/python", "install", "--no-deps", target)
    # The dependencies are borrowed, to spare a download. A path added like this does not bring the checkout.
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(clone)

    with start_server(
        executable=home / "bin/passo", working_directory=Path(home), env={"PYTHONPATH": ""}
    ) as site:
        with urllib.request.urlopen(f"{site}/lessons/k-means?lang=pt-BR") as reply:
            page = reply.read().decode()
        assert "Comece com K = 3" in page
        static = re.search(r"/static/\w+", page)[0]
        for name in ("vendor/plotly.js", "vendor/htmx.js", "vendor/inter-latin.woff2", "dist/editor.js"):
            with urllib.request.urlopen(f"{site}{static}/{name}") as reply:
                assert reply.read()
