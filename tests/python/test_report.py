"""The reports of `overcast check`: the page in Chromium, and the XML in a strict parser."""

import io
import json
import os
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from running import PROGRAM

MARKUP = "<img src=x onerror=\"document.title='ran'\"> & ]]> café"
UNPRINTABLE = os.fsdecode(b"a\x1b[2J\n\xff\xc2\x9b\xef\xbf\xbfz")
SHOWN = {MARKUP, "a?[2J????z", "steady", "new", "resized"}


def write_scene(folder, name, color="#d04030", x=0.0, **keys):
    box = {"shape": "box", "position": [x, 0, 0.5], "material": {"color": color}}
    camera = {"position": [2, -3, 2], "look_at": [0, 0, 0.4]}
    scene = {"width": 320, "height": 240, "camera": camera, **keys}
    scene["objects"] = [box, {"shape": "plane", "size": 4}]
    (folder / f"{name}.json").write_text(json.dumps(scene))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("report")
    folder = root / "<b>scenes"
    folder.mkdir()
    command = [PROGRAM, "check", folder.name]
    outputs = ["color", "depth", "label"]
    write_scene(folder, MARKUP, outputs=outputs)
    for name in "steady", "resized", "<i>gone":
        write_scene(folder, name, outputs=["color"])
    subprocess.run([*command, "--update"], cwd=root, check=True, capture_output=True)
    (folder / "<i>gone.json").unlink()
    write_scene(folder, MARKUP, "#3050d0", 0.1, outputs=outputs)
    write_scene(folder, UNPRINTABLE, **{"</p><script>document.title='ran'</script>": 1})
    write_scene(folder, "resized", outputs=["color"], width=200)
    write_scene(folder, "new", outputs=["color"], background="transparent")
    done = subprocess.run(command, cwd=root, capture_output=True)
    assert done.returncode == 2
    return root / "out", done.stdout.decode()


@pytest.fixture(scope="module")
def page(run):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        events = []
        page.on("pageerror", events.append)
        page.on("request", lambda request: events.append(request.url))
        address = (run[0] / "report.html").as_uri()
        page.goto(address)
        yield page
        assert [event for event in events if not str(event).startswith("data:")] == [address]
        browser.close()


def pixels(element):
    return np.array(Image.open(io.BytesIO(element.screenshot())).convert("RGB")).astype(int)


def test_names_stay_text_in_the_terminal_and_the_xml(run):
    out, printed = run
    lines = printed.split("\n")
    assert all(line.isprintable() for line in lines)
    assert {line[8:].split(": ")[0] for line in lines[:5]} == SHOWN
    suite = ElementTree.parse(out / "junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["5", "3", "1"]
    assert {case.get("name") for case in suite.iter("testcase")} == SHOWN
    assert "<script>" in suite.find(".//error").get("message")
    assert "<i>gone/color.png is stale" in suite.find("system-out").text


def test_names_stay_text_in_the_page(page):
    assert page.title() == "Overcast check of <b>scenes"
    assert set(page.locator("h2 bdi").all_text_contents()) == SHOWN
    verdicts = page.locator(".verdict").all_text_contents()
    assert verdicts == ["error", "failed", "failed", "missing", "passed"]
    assert "<script>" in page.locator(".error p").inner_text()
    assert page.locator("b, i, img[onerror]").count() == 0


def test_every_picture_loads_and_numbers_are_visible(page):
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator(".wipe").count() == page.locator(".heatmap").count() == 3
    for name in "depth.png", "label.png":
        shown = pixels(page.locator("article", has_text=name).locator(".actual"))
        assert shown.std() > 30


def test_the_slider_wipes_by_keyboard(page):
    wipe = page.locator(".wipe").first
    for key, strongest in ("End", 0), ("Home", 2):
        wipe.locator("input").press(key)
        assert pixels(wipe.locator(".frame"))[240, 300].argmax() == strongest


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
