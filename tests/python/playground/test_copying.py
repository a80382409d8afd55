"""The copied curl, Python and Drake YAML, which are run."""

import json

import numpy as np
import pytest
from balancer import Balancer
from playground_page import (
    CRATE,
    LAN_HOST,
    MARKUP,
    SIZE,
    SMALL,
    pixels,
    share_changed,
    share_green,
    write_green_obj,
)
from playwright.sync_api import expect
from running import ROOT, serving


def test_every_example_is_offered_and_its_copy_needs_no_files(ui, client, tmp_path):
    paths = sorted((ROOT / "api/examples").glob("*.json"))
    assert sorted(ui.page.locator("#examples option").all_inner_texts()) == [p.name for p in paths]
    for path in paths:
        ui.page.select_option("#examples", path.name)
        expect(ui.page.locator("#editor")).to_have_value(path.read_text())
        assert np.array_equal(ui.picture(), client.render(path).color), path.name
        assert np.array_equal(ui.picture(), pixels(ui.run("curl", tmp_path, "color.png")))


@pytest.mark.parametrize(
    "name", [f"{MARKUP} it's $(touch run) `touch run`.obj", '-a;type=b, "c" \\ %41 é=\n.OBJ']
)
def test_awkward_names_stay_text_and_copies_give_the_same_picture(ui, tmp_path, name):
    ui.open_files(*write_green_obj(tmp_path, name, "it's; $green.png"))
    scene = json.loads(ui.page.input_value("#editor"))
    scene["objects"][0]["name"] = label = f"</script>{MARKUP}'\nJSON\n$(touch run)"
    ui.write(scene)
    ui.set_number("ssao.intensity_scale", 2)
    ui.page.uncheck("[id='ssao.blur']")
    ui.press("#orbit", "ArrowLeft", "+")
    picture = ui.picture()
    assert share_green(picture) > 0.03
    for language in "curl", "python":
        assert np.array_equal(picture, pixels(ui.run(language, tmp_path, "color.png"))), language
    assert not (tmp_path / "run").exists()

    ui.choose("buffers", "label")
    expect(ui.page.locator("#legend")).to_contain_text(label)
    ui.write({MARKUP: 1, "cameras": [{"name": MARKUP}]})
    expect(ui.page.get_by_role("alert")).to_contain_text(MARKUP)
    assert ui.page.locator("#cameras option").all_text_contents() == [MARKUP]
    assert ui.page.locator("#examples option").last.text_content().endswith(name[-8:])
    assert ui.page.locator("img").count() == 0


def test_the_copied_yaml_gives_drake_the_same_picture(ui):
    from pydrake import geometry
    from pydrake.common.yaml import yaml_load_typed
    from pydrake.math import RigidTransform, RollPitchYaw
    from pydrake.systems.sensors import CameraConfig, ImageRgba8U

    material = {"color": [1, 1, 1]}
    pose = {"position": [0.4, -1.6, 1.2], "rpy_deg": [-122, 0, 14]}
    scene = {
        # Drake's default principal point, whose pixel centres lie on half-integers.
        "camera": {"pose": pose, "cx": 79, "cy": 59},
        "background": "#336699",
        "exposure": 0.6,
        "lights": [
            {"direction": [1, 1, -2], "color": "#ff8844", "intensity": 0.3, "shadows": False}
        ],
        "objects": [{**box, "material": material} for box in CRATE["objects"]],
    }
    ui.write(scene)
    untuned = ui.picture()
    ui.set_number("ssao.intensity_scale", 4)
    ui.set_number("ssao.radius", 0.5)

    config = yaml_load_typed(
        schema=CameraConfig, data=ui.snippet("drake"), defaults=CameraConfig(**SIZE)
    )
    engine = geometry.MakeRenderEngineGltfClient(config.renderer_class)
    for box in CRATE["objects"]:
        properties = geometry.PerceptionProperties()
        properties.AddProperty("phong", "diffuse", geometry.Rgba(*material["color"]))
        properties.AddProperty("label", "id", geometry.RenderLabel(1))
        shape, place = geometry.Box(*box["size"]), RigidTransform(box["position"])
        engine.RegisterVisual(geometry.GeometryId.get_new_id(), shape, properties, place)
    rotation = RollPitchYaw(np.radians(pose["rpy_deg"]))
    engine.UpdateViewpoint(RigidTransform(rotation, pose["position"]))
    image = ImageRgba8U(**SIZE)
    engine.RenderColorImage(config.MakeCameras()[0], image)
    assert share_changed(ui.picture(), image.data[..., :3]) < 0.005
    assert share_changed(untuned, image.data[..., :3]) > 0.1


@pytest.mark.parametrize("host", ["127.0.0.1", LAN_HOST])
def test_copying_works_under_a_prefix_with_or_without_the_clipboard_api(blank, url, host):
    with Balancer(url, prefix="/farm") as proxy:
        root = proxy.url.replace("127.0.0.1", host)
        blank.visit(root)
        assert blank.picture().std() > 10
        assert blank.page.evaluate("'clipboard' in navigator") == (host != LAN_HOST)
        blank.page.click("#copy")
        expect(blank.page.get_by_role("status")).to_have_text("Copied")
        snippet = blank.snippet("curl")
        assert f"'{root}/v1/render/color.png'" in snippet
        blank.press("#editor", "Control+a", "Control+v")
        expect(blank.page.locator("#editor")).to_have_value(snippet)


def test_a_token_is_taken_from_the_address_or_asked_for_and_never_copied(
    blank, tmp_path, monkeypatch
):
    ui, token = blank, "s3cret+/="
    monkeypatch.setenv("OVERCAST_TOKEN", token)
    with serving(*SMALL) as url:
        ui.visit(f"{url}/?token={token}")
        assert ui.page.url == f"{url}/"
        picture = ui.picture()
        for language in "curl", "python", "drake":
            assert "s3cret" not in ui.snippet(language)
            assert "OVERCAST_TOKEN" in ui.snippet(language)
        for language in "curl", "python":
            assert np.array_equal(picture, pixels(ui.run(language, tmp_path, "color.png")))
        assert not any("s3cret" in address for address in ui.requests[1:])

        ui.page.goto(url)
        for typed, reason in ("wrong", "needs a token"), (token, "not one of this server's"):
            expect(ui.page.locator("#token-reason")).to_contain_text(reason)
            ui.page.get_by_role("textbox", name="Token").fill(typed)
            ui.page.keyboard.press("Enter")
        assert np.array_equal(ui.picture(), picture)
