"""The default verdict on twenty scenes, and `check` against a server that misbehaves."""

import json
import os
import subprocess
from xml.etree import ElementTree

import pytest
import regression_suite as suite
from balancer import Forwarder, canned
from running import PROGRAM, ROOT

PNG = (ROOT / "docs/pictures/by-rays.png").read_bytes()


def check(folder, *flags, **variables):
    command = [PROGRAM, "check", folder, "-o", folder / "out", *flags]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


@pytest.fixture(scope="module")
def baselines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    suite.write(folder, suite.scenes())
    assert "20 updated" in check(folder, "--update").stdout
    return folder / "baselines"


@pytest.mark.parametrize("change", suite.CHANGES)
def test_the_default_verdict_catches_it_in_every_scene(baselines, tmp_path, change):
    scenes = suite.changed_scenes(change)
    suite.write(tmp_path, scenes)
    (tmp_path / "baselines").symlink_to(baselines)
    assert check(tmp_path).returncode == 1
    failed = ElementTree.parse(tmp_path / "out/junit.xml").findall(".//failure[@type='failed']/..")
    assert {case.get("name") for case in failed} == scenes.keys()
    assert len(scenes) >= 5


def test_the_default_verdict_passes_narrower_instruction_sets(baselines):
    run = check(baselines.parent, "--kernels", "portable", GALLIUM_OVERRIDE_CPU_CAPS="sse2")
    assert run.returncode == 0, run.stdout


class WithInfo(Forwarder):
    def do_GET(self):
        info = {"version": "9", "device": {"name": "mock", "gl_version": "4.5"}}
        self.wfile.write(canned(200, body=json.dumps(info)))


@pytest.fixture
def one_scene(tmp_path, balancer):
    balancer.RequestHandlerClass = WithInfo
    (tmp_path / "a.json").write_text(json.dumps({"width": 9, "objects": [{"shape": "box"}]}))
    return tmp_path


def reply_with(filename, content):
    head = f'--b\r\nContent-Disposition: form-data; name="x"; filename="{filename}"\r\n\r\n'
    body = head.encode() + content + b"\r\n--b--\r\n"
    kind = b"Content-Type: multipart/form-data; boundary=b"
    return b"HTTP/1.1 200 OK\r\n%b\r\nContent-Length: %d\r\n\r\n%b" % (kind, len(body), body)


def test_a_busy_server_is_asked_again(one_scene, balancer):
    balancer.canned = [canned(503, "Retry-After: 1\r\n"), reply_with("ao.png", PNG)]
    run = check(one_scene, "--update", "--server", balancer.url + "/farm", OVERCAST_TOKEN="t" * 20)
    assert run.returncode == 0, run.stdout
    assert balancer.routes() == ["/farm/v1/render"] * 2
    target, headers = balancer.requests[1]
    assert "defaults=builtin" in target
    assert headers["Authorization"] == "Bearer " + "t" * 20
    assert "Overcast 9 on mock" in check(one_scene).stdout


def test_a_server_cannot_choose_where_baselines_go(one_scene, balancer):
    balancer.canned = [reply_with("../../color.png", PNG)]
    run = check(one_scene, "--update", "--server", balancer.url)
    assert (run.returncode, "sent no images" in run.stdout) == (2, True)
    assert not list(one_scene.rglob("*.png"))


def test_reports_go_through_a_pipe_or_a_link_and_leave_it_in_place(one_scene):
    pipe, link = one_scene / "pipe", one_scene / "link"
    os.mkfifo(pipe)
    link.symlink_to("page.html")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert check(one_scene, "--update", "--junit", pipe, "--report", link).returncode == 0
        assert pipe.is_fifo() and link.is_symlink()
        assert ElementTree.parse(reader).find(".//testcase").get("name") == "a"
    assert "1 updated" in (one_scene / "page.html").read_text()


def test_a_mistyped_threshold_gets_a_suggestion(one_scene):
    assert 'did you mean "tolerance"' in check(one_scene, "--tolerence", "2").stderr


def test_assets_are_left_to_the_server(tmp_path, client, url):
    suite.write_side_files(tmp_path)
    objects = [{"asset": client.upload(tmp_path / "models/hill.obj").id}]
    scene = {"width": 9, "objects": objects, "environment": {"file": "sky.png"}}
    (tmp_path / "a.json").write_text(json.dumps(scene))
    assert check(tmp_path, "--update", "--server", url).returncode == 0
    assert check(tmp_path).returncode == 2
