"""The playground in real Chromium."""

import pytest
from playground_page import LAN_HOST, SMALL, Playground
from playwright.sync_api import sync_playwright
from running import serving


@pytest.fixture(scope="module")
def url():
    with serving("--allow-anonymous", *SMALL) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = [
            f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1",
            "--no-proxy-server",
            "--disable-gpu",
        ]
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium", args=flags)


@pytest.fixture(scope="module")
def context(browser):
    return browser.new_context(
        viewport={"width": 1200, "height": 800}, has_touch=True, reduced_motion="reduce"
    )


@pytest.fixture
def blank(context):
    """Every test also checks that the script never failed, and that it kept to its origin."""
    with context.new_page() as page:
        playground = Playground(page)
        yield playground
        assert playground.faults == []
        assert len({address.split("/")[2] for address in playground.requests}) == 1


@pytest.fixture
def ui(blank, url):
    blank.visit(url)
    return blank
