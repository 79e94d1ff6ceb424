"""Selenium sessions in the system's Firefox and WebKitGTK. Nothing is downloaded."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.command import Command
from selenium.webdriver.remote.remote_connection import RemoteConnection
from selenium.webdriver.support.wait import WebDriverWait

from scripts.harness import find_free_port, run_server_command
from tests.browser.programs import find_program

STARTUP_TIMEOUT_SECONDS = 120
# Selenium Manager never runs, because sessions are remote. These disable its downloads and statistics too.
os.environ |= {"SE_OFFLINE": "true", "SE_AVOID_STATS": "true"}


@contextmanager
def start_process(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class MarionetteConnection:
    """Sends Selenium's commands to Firefox's built-in WebDriver server. Debian does not package geckodriver."""

    COMMAND_NAMES = {  # noqa: RUF012
        Command.NEW_SESSION: "NewSession",
        Command.GET: "Navigate",
        Command.SET_WINDOW_RECT: "SetWindowRect",
        Command.SWITCH_TO_FRAME: "SwitchToFrame",
        Command.FIND_ELEMENT: "FindElement",
        Command.CLICK_ELEMENT: "ElementClick",
        Command.SEND_KEYS_TO_ELEMENT: "ElementSendKeys",
        Command.W3C_EXECUTE_SCRIPT: "ExecuteScript",
        Command.W3C_ACTIONS: "PerformActions",
        Command.SCREENSHOT: "TakeScreenshot",
    }

    def __init__(self, stream):
        self.stream = stream
        self.read_message()  # the protocol version

    def read_message(self):
        """A message is its length in bytes, a colon and JSON."""
        length_digits = b""
        while (byte := self.stream.read(1)).isdigit():
            length_digits += byte
        return json.loads(self.stream.read(int(length_digits)))

    def execute(self, command, parameters):
        message = json.dumps([0, 0, f"WebDriver:{self.COMMAND_NAMES[command]}", parameters or {}])
        self.stream.write(f"{len(message)}:{message}".encode())
        self.stream.flush()
        _, _, error, result = self.read_message()
        if error:
            return {"status": error["error"], "value": {"message": error["message"]}}
        return result if result and "value" in result else {"value": result}


@contextmanager
def start_firefox(home_directory):
    port = find_free_port()
    preferences = {
        "marionette.port": port,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "datareporting.policy.dataSubmissionEnabled": False,
    }
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items()]
    (home_directory / "user.js").write_text("\n".join(lines))
    command = [
        find_program("firefox-esr", "firefox"),
        "--headless",
        "--marionette",
        "--profile",
        home_directory,
    ]
    environment = os.environ | {"HOME": str(home_directory)}
    with start_process(command, env=environment, stdout=subprocess.DEVNULL):
        wait = WebDriverWait(("127.0.0.1", port), STARTUP_TIMEOUT_SECONDS, 0.1, [ConnectionRefusedError])
        with wait.until(socket.create_connection) as connection, connection.makefile("rwb") as stream:
            connection.settimeout(STARTUP_TIMEOUT_SECONDS)
            yield webdriver.Remote(MarionetteConnection(stream), options=webdriver.FirefoxOptions())


@contextmanager
def start_webkit(home_directory):
    driver_path = find_program("WebKitWebDriver")
    options = webdriver.WebKitGTKOptions()
    browser_paths = map(str, Path("/usr/lib").glob("*/webkit2gtk-4.1/MiniBrowser"))
    options.binary_location = find_program("MiniBrowser", *browser_paths)
    options.add_argument("--automation")
    # WebKitGTK has no headless mode. Xvfb picks a free display and prints its number.
    command = [find_program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    with start_process(command, stdout=subprocess.PIPE, text=True) as xvfb:
        environment = os.environ | {"DISPLAY": f":{int(xvfb.stdout.readline())}", "HOME": str(home_directory)}
        port = find_free_port()
        url = f"http://127.0.0.1:{port}"
        with (
            run_server_command([driver_path, f"--port={port}"], f"{url}/status", env=environment),
            webdriver.Remote(RemoteConnection(client_config=ClientConfig(url)), options=options) as driver,
        ):
            yield driver
