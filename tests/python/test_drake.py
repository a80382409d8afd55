"""Drake's client against the server, with the cameras and parameters of RenderEngineVtk."""

import json
from urllib.parse import quote

import numpy as np
import pytest
from drake_checks import (
    DONT_CARE,
    FLOOR,
    MODES,
    SMALL,
    both,
    check_color,
    check_depth,
    check_labels,
    close_colors,
    require,
)
from drake_world import CAMERA, World, looking, primitives, robot_cell
from pydrake import geometry as g
from pydrake.common.yaml import yaml_load_typed
from pydrake.systems.sensors import CameraConfig, CameraInfo
from running import CORPUS, serving

SKEWED = CameraInfo(640, 480, 520, 610, 281.25, 263.75)
needs_corpus = pytest.mark.skipif(
    not (CORPUS / "robots").is_dir(), reason="the robot models of ../shared are absent"
)


def near_primitives(world):
    primitives(world)
    world.pose = looking([0.9, -1.3, 0.85], [0, 0, 0.15])


def near_robots(world):
    robot_cell(world)
    world.pose = looking([0.95, -1.05, 0.95], [0, 0, 0.35])


# The two reference scenes

SCENES = [near_primitives, pytest.param(near_robots, marks=needs_corpus)]


def objects_in(labels):
    return (labels != FLOOR) & (labels != DONT_CARE)


@pytest.mark.parametrize("scene", SCENES)
def test_depth_and_labels(url, scene):
    world = World(url, scene)
    for step, camera in enumerate([CAMERA, SKEWED]):
        world.move(10 * step)
        check_depth(world, camera)
        require("objects fill", objects_in(check_labels(world, camera)), 0.15)


@pytest.mark.parametrize("ssao", [False, True], ids=["plain", "ssao"])
@pytest.mark.parametrize("scene", SCENES)
def test_color(url, scene, ssao):
    world = World(url, scene, "" if ssao else "?ao=off", ssao=g.SsaoParameter() if ssao else None)
    world.move(0)
    for camera in (CAMERA, SKEWED):
        agrees = close_colors(*both(world, "color", camera))
        require("colour", agrees, 0.97)
        objects = objects_in(world.render("overcast", "label", camera))
        require("colour on objects", agrees[objects], 0.97)


def test_color_in_pbr_mode(url):
    for query, ssao in [("&ao=off", None), ("", g.SsaoParameter())]:
        world = World(
            url, near_primitives, "?force_to_pbr=true" + query, force_to_pbr=True, ssao=ssao
        )
        check_color(world, CAMERA)


@pytest.mark.parametrize(
    ("query", "vtk"),
    [("?ao=off", {"ssao": g.SsaoParameter()}), ("?ao=off", {"force_to_pbr": True})],
    ids=["no ssao", "wrong mode"],
)
def test_the_color_check_can_fail(url, query, vtk):
    with pytest.raises(AssertionError):
        check_color(World(url, near_primitives, query, **vtk))


def test_half_a_pixel_fails_the_depth_check(url):
    world = World(url, near_primitives)
    shifted = CameraInfo(640, 480, 520, 610, 281.25, 264.25)
    ours, theirs = world.render("overcast", "depth", shifted), world.render("vtk", "depth", SKEWED)
    assert np.isclose(ours, theirs, rtol=0, atol=1e-3).mean() < 0.9


# RenderEngineVtkParams

LIGHTS = {
    "directional": {"type": "directional", "direction": [0.5, 0.3, -0.8], "intensity": 0.9},
    "directional, camera": {"type": "directional", "frame": "camera", "direction": [0.5, 0.6, 0.6]},
    "point": {"type": "point", "position": [0.3, -0.6, 1], "attenuation": [0.5, 0.3, 0.4]},
    "point, camera": {"type": "point", "frame": "camera", "position": [0.5, -0.7, 0.6]},
    "spot": {
        "type": "spot",
        "position": [0, 0, 1.5],
        "direction": [0, 0.1, -1],
        "cone_angle_deg": 35,
        "color": [1, 0.7, 0.4],
    },
    "spot, camera": {
        "type": "spot",
        "frame": "camera",
        "position": [0.2, -0.3, 0],
        "direction": [-0.1, 0.15, 1],
        "cone_angle_deg": 15,
    },
}


def drake_light(light):
    names = {"attenuation": "attenuation_values", "cone_angle_deg": "cone_angle"}
    fields = {"frame": "world"} | {names.get(key, key): value for key, value in light.items()}
    return g.LightParameter(**fields | {"color": g.Rgba(*light.get("color", [1, 1, 1]))})


@MODES
@pytest.mark.parametrize("name", LIGHTS)
def test_light(url, name, pbr):
    query = f"?ao=off&force_to_pbr={json.dumps(pbr)}&lights={quote(json.dumps([LIGHTS[name]]))}"
    lights = [drake_light(LIGHTS[name])]
    check_color(World(url, near_primitives, query, lights=lights, force_to_pbr=pbr))


def test_config_file_sets_lights_and_the_query_overrides_it(tmp_path):
    lights = [LIGHTS["spot"], LIGHTS["point, camera"] | {"intensity": 0.4}]
    config = tmp_path / "config.json"
    config.write_text(json.dumps({"ao": "off", "exposure": 3, "lights": lights}))
    with serving("--config", str(config)) as address:
        for query, exposure in [("", 3), ("?exposure=0.5", 0.5)]:
            vtk = {"lights": [drake_light(light) for light in lights], "exposure": exposure}
            check_color(World(address, near_primitives, query, **vtk))


@MODES
@pytest.mark.parametrize("exposure", [0.4, 1, 3])
def test_exposure(url, exposure, pbr):
    query = f"?ao=off&force_to_pbr={json.dumps(pbr)}&exposure={exposure}"
    check_color(World(url, near_primitives, query, exposure=exposure, force_to_pbr=pbr))


def test_clear_color(url):
    query = "?ao=off&background=0.2,0.8,0.4"
    world = World(url, primitives, query, default_clear_color=[0.2, 0.8, 0.4])
    check_color(world)
    assert world.render("overcast", "color", SMALL)[0, 0].tolist() == [51, 204, 102, 255]


@pytest.mark.parametrize(
    "values",
    [
        {"radius": 0.4, "bias": 0.02, "sample_count": 64, "intensity_shift": 0.05},
        {"radius": 0.1, "intensity_scale": 1.5},
        {"blur": False},
    ],
    ids=["wide", "tight", "unblurred"],
)
def test_tuned_ssao(url, values):
    query = "?" + "&".join(f"ssao.{key}={json.dumps(value)}" for key, value in values.items())
    check_color(World(url, near_primitives, query, ssao=g.SsaoParameter(**values)), CAMERA)


def test_camera_config_in_yaml(url):
    text = f"""
renderer_name: overcast
renderer_class: !RenderEngineGltfClientParams
  base_url: {url}
  render_endpoint: render?ao=off&background=ff0000
"""
    client = yaml_load_typed(schema=CameraConfig, data=text).renderer_class
    world = World(client.base_url, lambda _: None, client.render_endpoint.removeprefix("render"))
    assert (world.render("overcast", "color", SMALL) == [255, 0, 0, 255]).all()


# Depth and labels


@pytest.mark.parametrize("query", ["", "?depth.format=png"], ids=["tiff", "png"])
def test_depth_range(url, query):
    depth = check_depth(World(url, near_primitives, query), depth_range=(1.3, 2.0))
    between = depth[(depth > 0) & np.isfinite(depth)]
    assert min(np.mean(depth == 0), np.mean(depth == np.inf), between.size / depth.size) > 0.1
    is_whole_millimetres = np.allclose(between * 1000, np.round(between * 1000), rtol=0, atol=1e-3)
    assert is_whole_millimetres == bool(query)


def test_labels_at_the_ends_of_the_range(url):
    labels = [g.RenderLabel(n) for n in (0, 255, 256, 32763)] + [g.RenderLabel.kDontCare]

    def populate(world):
        for place, label in enumerate(labels):
            world.add(g.Box(0.3, 0.3, 0.6), [0.35 * place - 0.7, 0, 0.3], label=label)

    assert set(np.unique(check_labels(World(url, populate)))) == {int(label) for label in labels}


def test_two_cameras_take_turns(url):
    world = World(url, primitives, "?ao=off")
    for eye, camera in 2 * [([1, -1, 1], SMALL), ([-1, 0.5, 1.2], CameraInfo(201, 333, 1.0))]:
        world.pose = looking(eye, [0, 0, 0.2])
        check_color(world, camera)
        check_depth(world, camera)


# Errors


@pytest.mark.parametrize(
    ("query", "message"), [("?ssao.radios=1", "ssao.radios"), ("?width=9", "camera sets this")]
)
def test_bad_query_reaches_the_user(url, query, message):
    with pytest.raises(RuntimeError, match=f"Server Message: .*{message}"):
        World(url, primitives, query).render("overcast", "color", SMALL)


def test_error_during_a_large_upload_reaches_the_user():
    def populate(world):
        for _ in range(40):
            world.add(g.Capsule(0.1, 0.2), [0, 0, 0])

    with serving("--max-body-mb", "1") as address, pytest.raises(RuntimeError, match="max-body-mb"):
        World(address, populate).render("overcast", "label", SMALL)
