"""Controls, buffers and the orbit, against pictures asked of the server directly."""

import json
import re
import urllib.request

import numpy as np
import pytest
from playground_page import CRATE, corner_glb, pixels, rendered, share_changed
from playwright.sync_api import expect


def test_each_ssao_option_has_a_control_that_changes_the_picture(ui, url):
    with urllib.request.urlopen(f"{url}/openapi.json") as reply:
        names = list(json.load(reply)["components"]["schemas"]["Ssao"]["properties"])
    ui.write(CRATE)
    ui.choose("buffers", "ao")
    before, chosen = ui.picture(), {}
    # Sharing shows only while blur is on.
    for name in sorted(names, key=lambda name: name == "blur"):
        box = ui.page.locator(f"[id='ssao.{name}']")
        if box.get_attribute("type") == "checkbox":
            box.press("Space")
            chosen[name] = box.is_checked()
        else:
            ui.press(f"[id='ssao.{name}'] + [type=range]", "PageDown")
            chosen[name] = float(box.input_value())
        after = ui.picture()
        assert not np.array_equal(before, after), name
        assert np.array_equal(after, rendered(url, {**CRATE, "ssao": chosen}, "ao.png")), name
        before = after
    assert len(chosen) >= 6

    ui.write({**CRATE, "ssao": {"radius": 0.4}})
    expected = {**CRATE, "ssao": {**chosen, "radius": 0.4}}
    assert np.array_equal(ui.picture(), rendered(url, expected, "ao.png"))
    ui.page.click("#reset-options")
    assert np.array_equal(ui.picture(), rendered(url, CRATE, "ao.png?ssao.radius=0.4"))


def test_controls_and_timings_follow_what_the_server_lists(blank, url):
    def with_new_option(route):
        schema = route.fetch().json()
        option = {"type": "number", "minimum": 0, "maximum": 2, "default": 1, "description": "New."}
        schema["components"]["schemas"]["Ssao"]["properties"]["fall_off"] = option
        route.fulfill(json=schema)

    def with_new_stage(route):
        reply = route.fetch()
        timing = reply.headers["server-timing"] + ', polish;desc="Polish";dur=12.5'
        route.fulfill(response=reply, headers={**reply.headers, "server-timing": timing})

    blank.page.route("**/openapi.json", with_new_option)
    blank.page.route("**/v1/render?*", with_new_stage)
    blank.visit(url)
    expect(blank.page.get_by_role("slider", name="Fall off")).to_have_attribute(
        "aria-valuetext", "1"
    )
    stages = blank.page.locator("#timings dt").all_inner_texts()
    assert {"prepare", "render", "encode"} <= set(stages)
    assert blank.page.locator("#timings dd").nth(stages.index("polish")).inner_text() == "12.5 ms"


@pytest.mark.parametrize("size", [0.002, 500])
def test_lengths_slide_at_the_scale_of_the_model(ui, tmp_path, size):
    (tmp_path / "corner.GLB").write_bytes(corner_glb(size))
    ui.open_files(tmp_path / "corner.GLB")
    radius, bias = (ui.page.locator(f"[id='ssao.{name}']") for name in ("radius", "bias"))
    automatic, first_bias = float(radius.input_value()), bias.input_value()
    assert automatic == pytest.approx(size * 3**0.5 / 10, rel=1e-3)
    for key, low, high in ("ArrowLeft", 0.8, 1), ("Home", 0.005, 0.05), ("End", 5, 50):
        ui.press("[id='ssao.radius'] + [type=range]", key)
        ui.settle()
        assert low < float(radius.input_value()) / automatic < high
        assert bias.input_value() == first_bias


def test_the_wipe_shows_two_methods_and_moves(ui, url):
    ui.write(CRATE)
    for method, other in ("ssao", "off"), ("raytraced", "ssao"), ("off", "raytraced"):
        ui.choose("methods", method)
        ui.page.select_option("#other-method", other)
        for canvas, ao in ("#picture", method), ("#other-picture", other):
            assert np.array_equal(ui.picture(canvas), rendered(url, CRATE, f"color.png?ao={ao}"))

    ui.choose("buffers", "ao")
    ui.settle()

    def right_edge_of_occlusion():
        shot = pixels(ui.page.locator("#stage").screenshot())
        rows = shot[len(shot) * 6 // 10 : len(shot) * 7 // 10, 2:-2]
        return np.flatnonzero((rows.max(axis=2) < 215).mean(axis=0) > 0.1).max() / shot.shape[1]

    ui.press("#divider", "PageUp")
    assert right_edge_of_occlusion() == pytest.approx(0.6, abs=0.02)
    box = ui.page.locator("#stage").bounding_box()
    ui.page.drag_and_drop("#divider", "#stage", target_position={"x": box["width"] * 0.45, "y": 50})
    assert right_edge_of_occlusion() == pytest.approx(0.45, abs=0.02)
    expect(ui.page.locator("#divider")).to_have_attribute("aria-valuenow", "45")


def test_every_buffer_is_visible(ui, url, client, tmp_path):
    ui.write(CRATE)
    for buffer in "ao", "normal", "bent_normal", "diffuse", "ambient", "shadow":
        ui.choose("buffers", buffer)
        assert np.array_equal(ui.picture(), rendered(url, CRATE, f"{buffer}.png")), buffer
    frame = client.render(CRATE, outputs=["depth", "label"])

    ui.choose("buffers", "label")
    picture = ui.picture()
    colors = [np.unique(picture[frame.label == label], axis=0) for label in (0, 1, 2)]
    assert [len(color) for color in colors] == [1, 1, 1]
    assert min(np.abs(colors[i] - colors[i - 1]).max() for i in range(3)) > 60
    expect(ui.page.locator("#legend li")).to_have_text(["0 background", "1 floor", "2 crate"])

    ui.choose("buffers", "depth")
    hit = np.isfinite(frame.depth)
    brightness = ui.picture().sum(axis=2)[hit]
    assert np.corrcoef(brightness, 1 / frame.depth[hit])[0, 1] > 0.95
    assert np.ptp(brightness) > 400
    expect(ui.page.locator("#legend li").first).to_have_text(f"{frame.depth.min():.3g} m")
    for language in "curl", "python":
        assert np.array_equal(np.load(ui.run(language, tmp_path, "depth.npy")), frame.depth)


def test_an_orbit_starts_from_any_camera_without_a_jump(ui):
    rolled = {"position": [0.3, -2.5, 1.3], "rpy_deg": [-115, 20, 0]}
    for change in (
        {"camera": CRATE["camera"]},
        {"camera": {"azimuth_deg": -50, "fov_y_deg": 30}},
        {"camera": {"pose": rolled, "fx": 150, "fy": 170, "cx": 60}},
        {"camera": {"ortho_height": "auto"}},
        {"camera": {"position": [0, 0, 4], "look_at": [0, 0, 0]}},
        {"camera": {"elevation_deg": 50}, "up_axis": "y"},
    ):
        ui.write({**CRATE, **change})
        start = ui.picture()
        ui.press("#orbit", "ArrowLeft", "ArrowUp", "+")
        assert share_changed(start, ui.picture()) > 0.02, change
        ui.press("#orbit", "-", "ArrowDown", "ArrowRight")
        assert share_changed(start, ui.picture()) < 0.002, change
        assert "camera.position" in ui.queries()[-1]


def test_dragging_turns_about_the_target_and_wheel_and_pinch_zoom(ui, url):
    ui.write(CRATE)
    width = ui.page.eval_on_selector("#orbit", "surface => surface.clientWidth")
    x, y = ui.grab()
    ui.page.mouse.move(x + width / 2, y, steps=3)
    ui.page.mouse.up()
    position, target = ui.camera()
    assert position == pytest.approx([-1.5, -1.5, 1.2], abs=0.01)
    assert target == pytest.approx([0, 0, 0.2], abs=1e-4)

    def distance():
        return np.linalg.norm(np.subtract(*ui.camera()))

    start = distance()
    with ui.page.expect_request("**/v1/render?*"):
        ui.page.mouse.wheel(0, 200)
    further = distance()
    assert further > 1.1 * start

    touch = ui.page.context.new_cdp_session(ui.page)
    with ui.page.expect_request("**/v1/render?*"):
        for kind, reach in ("touchStart", 40), ("touchMove", 80), ("touchEnd", 0):
            points = [{"x": x, "y": y + side * reach} for side in (-1, 1) if reach]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert distance() == pytest.approx(further / 2, rel=0.01)

    moved = ui.picture()
    ui.write({**CRATE, "exposure": 1})
    assert np.array_equal(ui.picture(), moved)
    ui.press("#orbit", "Home")
    assert np.array_equal(ui.picture(), rendered(url, CRATE))


def test_a_drag_skips_stale_states_and_ends_on_the_last(ui, tmp_path):
    ui.write({**CRATE, "ao": "raytraced"})
    ui.page.select_option("#other-method", "")
    ui.settle()
    held = []
    ui.page.route("**/v1/render?*", lambda route: held.append(route))
    ui.requests.clear()
    x, y = ui.grab()
    ui.page.mouse.move(x + 100, y + 30, steps=20)
    ui.page.mouse.up()
    assert len(held) == 1
    with ui.page.expect_request("**/v1/render?*"):
        held[0].continue_()
    ui.page.unroute_all()
    picture = ui.picture()
    draft, last = ui.queries()
    assert draft["raytraced.sample_count"] == "8"
    assert "raytraced.sample_count" not in last
    assert np.array_equal(picture, pixels(ui.run("curl", tmp_path, "color.png")))


def test_named_cameras_are_shown_one_at_a_time_and_edits_are_kept(ui, url):
    cameras = [
        {"name": "front", "azimuth_deg": 0},
        {"name": "top", "elevation_deg": 80, "width": 90},
    ]
    objects = CRATE["objects"]
    ui.write({"cameras": cameras, "objects": objects})
    for example in "materials.json", "still-life.json":
        ui.page.select_option("#examples", example)
    ui.page.select_option("#cameras", "top")
    expected = {"camera": {"elevation_deg": 80}, "width": 90, "objects": objects}
    assert np.array_equal(ui.picture(), rendered(url, expected))


def test_all_is_named_and_reached_by_tab_and_fits_a_phone(ui):
    ui.page.set_viewport_size({"width": 320, "height": 640})
    ui.page.click("summary")
    roles = "button|slider|spinbutton|checkbox|radio|radiogroup|combobox|textbox|application|img"
    tree = ui.page.locator("main").aria_snapshot()
    assert len(re.findall(rf"- '?(?:{roles}) \"", tree)) > 30
    assert re.findall(rf"- '?(?:{roles})\b(?! \").*", tree) == []

    ui.page.focus("#buffers :checked")
    reached = set()
    while "snippet" not in reached and len(reached) < 100:
        ui.page.keyboard.press("Tab")
        reached.add(ui.page.evaluate("document.activeElement.id") or len(reached))
    assert {"orbit", "divider", "ssao.radius", "examples", "open", "editor", "copy"} <= reached

    assert ui.page.evaluate("document.documentElement.scrollWidth") == 320
    ui.page.focus("[id='ssao.intensity_shift']")
    expect(ui.page.locator("#picture")).to_be_in_viewport(ratio=0.99)

    brightness = {}
    for scheme in "light", "dark":
        ui.page.emulate_media(color_scheme=scheme)
        brightness[scheme] = pixels(ui.page.locator("#export").screenshot()).mean()
    assert brightness["dark"] < 80 < 180 < brightness["light"]
