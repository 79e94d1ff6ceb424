"""Builds the image with buildah, then checks it under compose.yaml's restrictions, with no container engine.

The image's command runs as PID 1 and as the image's user, on a read-only root filesystem. It shares the
host's network and listens on loopback.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path
from typing import Any

import psutil
from websockets.sync.client import connect

from scripts.harness import ROOT, find_free_port, run_server_command

SUBSTITUTE_BASE_NAME = "localhost/passo-substitute-base"
IMAGE_NAME = "localhost/passo"
HOST_CA_BUNDLE = Path("/etc/ssl/certs/ca-certificates.crt")
SHUTDOWN_TIMEOUT_SECONDS = 10  # Docker's default before SIGKILL
# Runs in new mount and PID namespaces. Arguments: the root directory, the UID, the GID and the command.
START_SCRIPT = """
root=$1 uid=$2 gid=$3
shift 3
mount --bind "$root" "$root"
mount -o remount,bind,ro "$root"
mount -t proc proc "$root/proc"
mount -t tmpfs -o mode=755 tmpfs "$root/dev"
for device in null zero random urandom; do
  touch "$root/dev/$device"
  mount --bind "/dev/$device" "$root/dev/$device"
done
mkdir -m 1777 "$root/dev/shm"
exec setpriv --no-new-privs unshare --root "$root" --wd / --setuid "$uid" --setgid "$gid" "$@"
"""


def run_buildah(storage_directory: Path, *arguments: str | Path) -> str:
    """Run buildah with its images in `storage_directory`, and return its standard output."""
    options = [
        "--storage-driver=vfs",
        f"--root={storage_directory}/root",
        f"--runroot={storage_directory}/run",
    ]
    command = ["buildah", *options, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def create_substitute_base(storage_directory: Path, root_directory: Path) -> None:
    """Commit `root_directory` as SUBSTITUTE_BASE_NAME. If it does not exist, debootstrap creates it."""
    if not root_directory.exists():
        packages = "--include=python3,python3-venv,python-is-python3,ca-certificates"
        subprocess.run(["debootstrap", "--variant=minbase", packages, "bookworm", root_directory], check=True)
    container = run_buildah(storage_directory, "from", "scratch")
    run_buildah(storage_directory, "copy", container, root_directory, "/")
    # A machine with no access to an image registry usually reaches package indexes through a TLS proxy.
    run_buildah(storage_directory, "copy", container, HOST_CA_BUNDLE, HOST_CA_BUNDLE)
    variables = [
        "--env=PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
        f"--env=PIP_CERT={HOST_CA_BUNDLE}",
        f"--env=NODE_EXTRA_CA_CERTS={HOST_CA_BUNDLE}",
    ]
    run_buildah(storage_directory, "config", *variables, container)
    run_buildah(storage_directory, "commit", "--quiet", "--rm", container, SUBSTITUTE_BASE_NAME)


def build_image(storage_directory: Path, base_image: str | None) -> tuple[Path, dict[str, Any]]:
    """Build the Dockerfile, on `base_image` if given. Return the image's root directory and configuration."""
    options = ["--isolation=chroot", "--format=docker", f"--tag={IMAGE_NAME}"]
    if base_image:
        options.append(f"--build-arg=BASE_IMAGE={base_image}")
    run_buildah(storage_directory, "build", *options, ROOT)
    container = run_buildah(storage_directory, "from", "--pull-never", IMAGE_NAME)
    config = json.loads(run_buildah(storage_directory, "inspect", container))["Docker"]["config"]
    return Path(run_buildah(storage_directory, "mount", container)), config


def check_condition(condition: bool, description: str) -> None:
    """Print `description` as passed, or exit with it if `condition` is false."""
    if not condition:
        sys.exit(f"FAILED: {description}")
    print(f"ok: {description}", flush=True)


def fetch_text(url: str, body: bytes | None = None) -> str:
    with urllib.request.urlopen(url, body, timeout=60) as response:
        return str(response.read().decode())


def check_process(process: psutil.Process, uid: int) -> None:
    status = Path(f"/proc/{process.pid}/status").read_text()
    mounts = [line.split() for line in Path(f"/proc/{process.pid}/mounts").read_text().splitlines()]
    root_options = [fields[3].split(",") for fields in mounts if fields[1] == "/"]
    check_condition(uid != 0 and set(process.uids()) == {uid}, f"runs as user {uid}")
    check_condition(bool(re.search(r"^NSpid:.*\t1$", status, re.MULTILINE)), "runs as PID 1")
    check_condition(bool(re.search(r"^CapEff:\t0+$", status, re.MULTILINE)), "has no capabilities")
    check_condition("ro" in root_options[-1], "has a read-only root filesystem")


def check_responses(site_url: str) -> None:
    check_condition(
        "Comece" in fetch_text(f"{site_url}/lessons/search?lang=pt-BR"), "serves a translated lesson"
    )
    check_condition(
        "plotly" in fetch_text(f"{site_url}/static/any/vendor/plotly.js"), "serves browser libraries"
    )
    check_condition("data-player" in fetch_text(f"{site_url}/export/search.html"), "exports an offline page")
    # Larger than the size at which web frameworks spool an upload to a temporary file.
    table = "text,y\n" + "".join(f"{'a' * 300}{index},{index}\n" for index in range(5000))
    reply = fetch_text(f"{site_url}/api/tables", table.encode())
    check_condition("a4999" in reply, "reads an uploaded table of 1.5 MB")


def check_container(root_directory: Path, config: dict[str, Any], worker_count: int) -> None:
    """Start the image's command in new namespaces, and check its process, its responses and its shutdown."""
    print(f"PASSO_WORKERS={worker_count}", flush=True)
    port = find_free_port()
    site_url = f"http://127.0.0.1:{port}"
    uid, gid = config["User"].split(":")
    variables = [
        *config["Env"],
        "PASSO_HOST=127.0.0.1",
        f"PASSO_PORT={port}",
        f"PASSO_WORKERS={worker_count}",
    ]
    container_command = [
        *("unshare", "--mount", "--pid", "--kill-child"),
        *("sh", "-ec", START_SCRIPT, "sh", str(root_directory), uid, gid),
        *("env", "--ignore-environment", *variables),
    ]
    with run_server_command([*container_command, *config["Cmd"]], f"{site_url}/healthz") as launcher:
        try:
            (server,) = psutil.Process(launcher.pid).children()
            check_process(server, int(uid))
            check_responses(site_url)
            health_check = subprocess.run(
                [*container_command, *config["Healthcheck"]["Test"][1:]], check=False
            )
            check_condition(health_check.returncode == 0, "passes its health check")
            with connect(f"ws://127.0.0.1:{port}/ws"):
                server.send_signal(signal.Signals[config["StopSignal"]])
                exit_code = launcher.wait(SHUTDOWN_TIMEOUT_SECONDS)
            check_condition(exit_code == 0, f"exits with 0 on {config['StopSignal']}, with a websocket open")
        finally:
            launcher.kill()  # unshare ignores SIGTERM


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check-image", description=__doc__)
    base_options = parser.add_mutually_exclusive_group()
    base_options.add_argument("--base-image", metavar="NAME", help="replaces the Dockerfile's base image")
    base_options.add_argument(
        "--base-directory",
        type=Path,
        metavar="PATH",
        help="a root filesystem with Python, used as the base image; debootstrap creates a missing one",
    )
    arguments = parser.parse_args()
    if os.geteuid() != 0 or not shutil.which("buildah"):
        parser.error("run as root, with buildah installed")

    with tempfile.TemporaryDirectory(prefix="passo-image-") as temporary_path:
        storage_directory = Path(temporary_path)
        base_image = arguments.base_image
        try:
            if arguments.base_directory:
                create_substitute_base(storage_directory, arguments.base_directory)
                base_image = SUBSTITUTE_BASE_NAME
            print(f"Building on {base_image or 'the default base image'}", flush=True)
            root_directory, config = build_image(storage_directory, base_image)
        except subprocess.CalledProcessError as error:
            sys.exit(f"FAILED: {error}")
        for worker_count in (1, 2):
            check_container(root_directory, config, worker_count)


if __name__ == "__main__":
    main()
