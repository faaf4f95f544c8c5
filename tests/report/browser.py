"""Headless Chromium, found on PATH, that reaches for no network."""

import os
import shutil
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1200,900"""
NOTE_ROUTE = """for (const event of ["load", "hashchange"])
  addEventListener(event, () => (window.shownRoute = location.hash));"""
AWAIT_ROUTE = """const [done] = arguments;
const look = () => (window.shownRoute === location.hash ? done() : setTimeout(look, 5));
look();"""


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise FileNotFoundError(f"{name} is not on PATH; scripts/setup installs it")
    return path


def start_browser() -> Any:
    options: Any = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    # Chromium's sandbox does not start for root.
    for flag in FLAGS.split() + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    browser = webdriver.Chrome(service=Service(program("chromedriver")), options=options)
    browser.implicitly_wait(30)
    browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": NOTE_ROUTE})
    return browser


def settled(browser: Any) -> Any:
    """A click changes the address at once, but the old view stays until `hashchange` comes."""
    browser.execute_async_script(AWAIT_ROUTE)
    return browser
