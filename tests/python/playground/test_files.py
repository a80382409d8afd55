"""Opening files, and the page's dealings with its server."""

import json
import urllib.request

import numpy as np
import pytest
from balancer import Balancer
from playground_page import (
    CRATE,
    MARKUP,
    SMALL,
    corner_glb,
    pixels,
    rendered,
    share_changed,
    share_green,
    write_green_obj,
)
from playwright.sync_api import expect
from running import serving


def test_the_page_forbids_other_sources_and_framing(url):
    with urllib.request.urlopen(url) as reply:
        policy = reply.headers["Content-Security-Policy"]
        assert reply.headers["Content-Type"] == "text/html; charset=utf-8"
    assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(policy.split("; "))
    assert "unsafe" not in policy


def test_a_gltf_opens_with_its_own_camera(ui, url, tmp_path):
    glb = corner_glb(camera={"type": "perspective", "perspective": {"yfov": 0.6, "znear": 0.1}})
    (tmp_path / "seen.glb").write_bytes(glb)
    ui.open_files(tmp_path / "seen.glb")
    assert share_changed(ui.picture(), rendered(url, glb)) < 0.002
    assert share_changed(ui.picture(), rendered(url, glb, "color.png?camera=auto")) > 0.05


def test_a_scene_file_brings_its_models(ui, client, tmp_path):
    vertices = "".join(f"vertex {corner}\n" for corner in ("0 0 0", "1 0 0", "0 0 1"))
    stl = f"solid\nfacet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\nendsolid\n"
    (tmp_path / "the wall.STL").write_text(stl)
    (tmp_path / "corner.glb").write_bytes(corner_glb())
    inner = {"file": "parts/the%20wall.stl", "position": [1, 0, 0]}
    scene = {"objects": [{"file": "corner.glb", "children": [inner]}]}
    path = tmp_path / f"{MARKUP}.JSON"
    path.write_text(json.dumps(scene, indent=2), encoding="utf-8-sig", newline="\r\n")
    ui.open_files(*tmp_path.iterdir())
    assert np.array_equal(ui.picture(), client.render(path).color)
    assert ui.page.locator("#examples :checked").text_content() == path.name


def test_a_dropped_folder_is_uploaded_once_and_again_after_a_restart(blank, url, tmp_path):
    ui = blank
    write_green_obj(tmp_path, "corner.obj", "maps/green.png")
    with Balancer(url, prefix="/farm") as proxy:
        ui.visit(f"{proxy.url}/")
        session = ui.page.context.new_cdp_session(ui.page)
        drag = {
            "x": 600,
            "y": 300,
            "data": {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1},
        }
        for kind in "dragEnter", "dragOver", "drop":
            session.send("Input.dispatchDragEvent", {"type": kind, **drag})
        expect(ui.page.locator("#files")).to_contain_text("maps/green.png")
        ui.press("#orbit", "ArrowLeft", "ArrowLeft")
        assert share_green(ui.picture()) > 0.03
        assert len(ui.queries("/v1/assets")) == 1
        assert np.array_equal(ui.picture(), pixels(ui.run("curl", tmp_path, "color.png")))

        with serving(*SMALL) as restarted:
            proxy.replicas = [restarted]
            ui.press("#orbit", "ArrowLeft")
            assert share_green(ui.picture()) > 0.03
            assert len(ui.queries("/v1/assets")) == 2
        ui.press("#orbit", "ArrowLeft")
        expect(ui.page.get_by_role("alert")).to_contain_text("502 Bad Gateway")
        proxy.replicas = [url]
        ui.page.click("#retry")
        assert share_green(ui.picture()) > 0.03


def test_errors_show_the_servers_message_until_they_are_mended(ui, url, tmp_path):
    alert = ui.page.get_by_role("alert")
    for text in '{"objects": [', '{"ssao": {"radious": 1}}', "[]":
        with pytest.raises(urllib.request.HTTPError) as refusal:
            rendered(url, text.encode())
        ui.write(text)
        expect(alert).to_have_text(json.load(refusal.value)["error"]["message"])
    model, material, texture = write_green_obj(tmp_path, "corner.obj", "green.png")
    ui.open_files(model, material)
    expect(alert).to_contain_text("green.png")
    ui.open_files(texture)
    assert share_green(ui.picture()) > 0.03
    ui.set_number("ssao.sample_count", 5000)
    expect(alert).to_contain_text("4096")


def test_a_busy_server_is_asked_again(ui, url):
    busy = {"status": 503, "headers": {"Retry-After": "0.01"}, "json": {"error": {"code": "busy"}}}
    ui.page.route("**/v1/render?*", lambda route: route.fulfill(**busy), times=2)
    ui.write(CRATE)
    assert np.array_equal(ui.picture(), rendered(url, CRATE))
