"""Runs the Dockerfile's instructions without a container engine, in temporary directories, and checks the compose files."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
import yaml
from websockets.sync.client import connect

from scripts.harness import ROOT, find_free_port, run_server_command

pytestmark = pytest.mark.slow


def get_modification_times(directory):
    return {path: path.stat().st_mtime_ns for path in directory.rglob("*")}


def parse_dockerfile(root_directory):
    """Return (instruction, arguments) pairs, with /opt/passo relocated under `root_directory`."""
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")
    text = text.replace("/opt/passo", f"{root_directory}/opt/passo")
    return [line.split(None, 1) for line in text.splitlines() if line.strip() and not line.startswith("#")]


def create_build_environment(bin_directory):
    """Return variables that expose the base Python and the host's package indexes, but not the checkout."""
    bin_directory.mkdir()
    (bin_directory / "python").symlink_to(Path(sys.base_prefix, "bin", "python3"))
    index_variables = {
        name: value
        for name, value in os.environ.items()
        if re.match(r"(?i)pip_|npm_|node_extra|ssl_|home$|\w+_proxy", name)
    }
    return {"PATH": f"{bin_directory}:/usr/bin:/bin", **index_variables}


def copy_from_checkout(sources, target_directory):
    """Emulate COPY, including .dockerignore."""
    ignored_names = [Path(line).name for line in (ROOT / ".dockerignore").read_text().split()]
    for source in sources:
        if (ROOT / source).is_dir():
            shutil.copytree(ROOT / source, target_directory, ignore=shutil.ignore_patterns(*ignored_names))
        else:
            target_directory.mkdir(exist_ok=True)
            shutil.copy(ROOT / source, target_directory)


def run_build_instructions(instructions, root_directory, env):
    """Execute WORKDIR, COPY and RUN, then delete the working directory, which the final stage lacks."""
    for instruction, arguments in instructions:
        if instruction == "WORKDIR":
            working_directory = root_directory / arguments.lstrip("/")
            working_directory.mkdir(parents=True)
        elif instruction == "COPY" and not arguments.startswith("--from"):
            *sources, target = arguments.split()
            copy_from_checkout(sources, working_directory / target)
        elif instruction == "RUN":
            result = subprocess.run(
                arguments, shell=True, cwd=working_directory, env=env, capture_output=True, text=True
            )
            assert result.returncode == 0, result.stderr
    shutil.rmtree(working_directory)


def test_the_dockerfile_builds_a_server_that_writes_no_files_and_exits_cleanly(tmp_path):
    root_directory = tmp_path / "root"
    instructions = parse_dockerfile(root_directory)
    run_build_instructions(instructions, root_directory, create_build_environment(tmp_path / "bin"))
    image_config = dict(instructions)  # the last occurrence of each instruction

    port = find_free_port()
    env = dict(assignment.replace(":$PATH", "").split("=") for assignment in shlex.split(image_config["ENV"]))
    env |= {"PASSO_HOST": "127.0.0.1", "PASSO_PORT": str(port)}
    site_url = f"http://127.0.0.1:{port}"
    initial_times = get_modification_times(root_directory)
    assert int(image_config["USER"].split(":")[0]) > 0
    with run_server_command(
        json.loads(image_config["CMD"]), f"{site_url}/healthz", root_directory, env
    ) as process:
        subprocess.run(json.loads(image_config["HEALTHCHECK"].split("CMD")[1]), env=env, check=True)
        assert "Comece" in httpx2.get(f"{site_url}/export/search.html?lang=pt-BR").text
        assert httpx2.get(f"{site_url}/static/any/vendor/plotly.js").status_code == 200
        with connect(f"{site_url.replace('http', 'ws')}/ws"):
            process.terminate()
            assert process.wait(timeout=10) == 0
    assert get_modification_times(root_directory) == initial_times


def test_compose_containers_are_read_only_and_share_the_root_path():
    single_services, replica_services = (
        yaml.load((ROOT / name).read_text(), yaml.BaseLoader)["services"]
        for name in ("compose.yaml", "compose.replicas.yaml")
    )
    assert single_services["passo"]["read_only"] == replica_services["nginx"]["read_only"] == "true"
    assert (
        f"location {replica_services['passo']['environment']['PASSO_ROOT_PATH']}/ "
        in (ROOT / "deploy/nginx.conf").read_text()
    )


@pytest.mark.parametrize(
    ("variables", "expected_address"),
    [
        ({}, "8000"),
        ({"PORT": "81"}, "81"),
        ({"PASSO_PORT": "9000"}, "9000"),
        ({"PASSO_HOST": "127.0.0.1", "PASSO_PORT": "9000"}, "127.0.0.1:9000"),
    ],
)
def test_compose_publishes_the_port_that_the_server_listens_on(variables, expected_address):
    def load_services(filename):
        # Compose interpolates variables with the shell's syntax.
        script = f"cat <<EOF\n{(ROOT / filename).read_text().replace('`', '')}EOF"
        text = subprocess.check_output(["/bin/sh", "-c", script], env=variables | {"PATH": os.defpath})
        return yaml.load(text, yaml.BaseLoader)["services"]

    service = load_services("compose.yaml")["passo"]
    # `environment` takes precedence over `env_file`.
    container_variables = variables | service["environment"]
    assert service["ports"] == [f"{expected_address}:{container_variables['PASSO_PORT']}"]
    assert container_variables["PASSO_HOST"] == "0.0.0.0"
    assert f"passo:{container_variables['PASSO_PORT']};" in (ROOT / "deploy/nginx.conf").read_text()
    assert load_services("compose.replicas.yaml")["nginx"]["ports"] == [f"{expected_address}:8080"]
