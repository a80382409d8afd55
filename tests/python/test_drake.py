"""Drake's client against the server, judged by RenderEngineVtk. `pytest -s` prints the shares."""

import json
from urllib.parse import quote

import numpy as np
import pytest
from drake_world import (
    CAMERA,
    Recorder,
    World,
    cube_arrays,
    data_uri,
    fields_of,
    gltf_of,
    looking,
    matte,
    mesh_of,
    png_of,
    primitives,
    robot_cell,
)
from pydrake import geometry as g
from pydrake.common.yaml import yaml_load_typed
from pydrake.systems.sensors import CameraConfig, CameraInfo
from running import CORPUS, serving

SMALL = CameraInfo(320, 240, np.pi / 4)
SKEWED = CameraInfo(640, 480, 520, 610, 281.25, 263.75)
EMPTY, DONT_CARE = int(g.RenderLabel.kEmpty), int(g.RenderLabel.kDontCare)
FLOOR, SUBJECT = 100, 197  # the labels of a World's first two shapes
QUARTERS = np.kron(
    [[[255, 40, 40], [40, 255, 40]], [[40, 40, 255], [255, 255, 40]]], np.ones((4, 4, 1))
)
TEXTURED = matte(1, 1, 1, baseColorTexture={"index": 0})
RED = matte(0.8, 0.2, 0.2)
needs_corpus = pytest.mark.skipif(
    not (CORPUS / "robots").is_dir(), reason="the robot models of ../shared are absent"
)


@pytest.fixture(scope="module")
def url():
    with serving() as address:
        yield address


@pytest.fixture(scope="module")
def recorder(url):
    with Recorder(url) as recording:
        yield recording


def last_scene(recorder):
    return json.loads(fields_of(recorder.uploads[-1])["scene"])


def both(world, image_type, camera=SMALL, **more):
    return [world.render(name, image_type, camera, **more) for name in ("overcast", "vtk")]


def close_colors(first, second):
    return np.abs(first.astype(int) - second).max(axis=2) <= 8


def require(what, agrees, least):
    print(f"\n    {what}: {agrees.mean():.3%}", end=" ")
    assert agrees.mean() >= least, what


def check_color(world, camera=SMALL):
    require("colour", close_colors(*both(world, "color", camera)), 0.97)


def check_depth(world, camera=SMALL, **more):
    ours, theirs = both(world, "depth", camera, **more)
    require("depth", np.isclose(ours, theirs, rtol=0, atol=1e-3), 0.999)
    return ours


def check_labels(world, camera=SMALL):
    ours, theirs = both(world, "label", camera)
    require("labels", ours == np.where(theirs == EMPTY, DONT_CARE, theirs), 0.999)
    return ours


def check_all(world):
    check_color(world)
    check_depth(world)
    assert np.mean(check_labels(world) > FLOOR) > 0.2


def on_floor(shape, **properties):
    def populate(world):
        world.add(g.Box(9, 9, 0.1), [0, 0, -0.06], [0.7, 0.7, 0.65])
        world.add(shape, [0, 0, 0.5], **properties)
        world.pose = looking([1.1, -1.6, 1.9], [0, 0, 0.45])

    return populate


def near_primitives(world):
    primitives(world)
    world.pose = looking([0.9, -1.3, 0.85], [0, 0, 0.15])


def near_robots(world):
    robot_cell(world)
    world.pose = looking([0.95, -1.05, 0.95], [0, 0, 0.35])


def write_png(path, texels):
    path.write_bytes(png_of(texels))
    return path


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


MODES = pytest.mark.parametrize("pbr", [False, True], ids=["phong", "pbr"])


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


# What VTK exports


@MODES
@pytest.mark.parametrize(
    "shape",
    [g.Box(1, 1, 1), g.Sphere(0.5), g.Cylinder(0.5, 1), g.Capsule(0.45, 0.3)],
    ids=lambda shape: type(shape).__name__,
)
def test_textured_shape(url, tmp_path, shape, pbr):
    scene = on_floor(shape, color=[1, 0.8, 0.8], texture=write_png(tmp_path / "a.png", QUARTERS))
    check_color(World(url, scene, f"?ao=off&force_to_pbr={json.dumps(pbr)}", force_to_pbr=pbr))


@pytest.mark.parametrize("order", ["AABB", "ABAB", "AABCB", "AAABBCC", "A-ABBA"])
def test_shared_textures(url, tmp_path, order):
    colors = {"A": [255, 0, 0], "B": [0, 255, 0], "C": [0, 0, 255]}
    files = {
        key: write_png(tmp_path / f"{key}.png", [[rgb] * 2] * 2) for key, rgb in colors.items()
    }

    def populate(world):
        for place, key in enumerate(order):
            world.add(g.Box(0.3, 0.3, 1), [0.33 * place - 1, 0, 0.3], texture=files.get(key))

    # Drake exports shapes in the order of a hash of their ids, which differs in each World.
    for _ in range(3):
        require("colour", close_colors(*both(World(url, populate, "?ao=off"), "color")), 0.99)


def write_obj(folder):
    """The cube, textured on four faces and plain on two."""
    cube = cube_arrays()
    lines = ["mtllib cube.mtl"]
    for word, name in [("v", "POSITION"), ("vn", "NORMAL"), ("vt", "TEXCOORD_0")]:
        lines += [" ".join([word, *map(str, row)]) for row in cube[name]]
    for place, corners in enumerate(cube["indices"].reshape(-1, 3) + 1):
        lines += [f"usemtl m{place // 8}", "f " + " ".join(f"{i}/{i}/{i}" for i in corners)]
    write_png(folder / "a.png", QUARTERS)
    (folder / "cube.mtl").write_text("newmtl m0\nKd 1 1 1\nmap_Kd a.png\nnewmtl m1\nKd 0 1 1\n")
    (folder / "cube.obj").write_text("\n".join(lines) + "\n")
    return str(folder / "cube.obj")


@pytest.mark.parametrize("kind", [g.Mesh, g.Convex])
def test_obj(url, tmp_path, kind):
    check_all(World(url, on_floor(kind(write_obj(tmp_path))), "?ao=off"))


def test_half_space(url):
    check_all(World(url, on_floor(g.HalfSpace(), color=[0.4, 0.6, 0.9]), "?ao=off"))


def test_translucent_shape_is_solid_to_depth_and_labels(url):
    # A thin pane, because VTK blends the faces of a shape in the order of their triangles.
    world = World(url, on_floor(g.Box(1.5, 1.5, 1e-3), color=[0.9, 0.2, 0.2, 0.3]), "?ao=off")
    check_all(world)


# Merged glTF assets


def with_node(gltf, **node):
    return gltf | {"nodes": [{"mesh": 0, **node}]}


def with_own_camera(gltf):
    """As VTK's exporter would write it, with the very names that Drake uses."""
    camera = {"name": "Camera Node", "camera": 0, "translation": [0, 0, 4]}
    return gltf | {
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}],
        "nodes": [{"name": "Renderer Node", "children": [1, 2]}, {"mesh": 0}, camera],
    }


def cube_without(name):
    return {key: values for key, values in cube_arrays().items() if key != name}


PICTURE = [png_of(QUARTERS)]
GLOWING = {"emissiveFactor": [0.5, 0.8, 1]}
ASSETS = {
    "textured": gltf_of(TEXTURED, PICTURE),
    "metallic map": gltf_of(
        matte(0.8, 0.6, 0.4, metallicFactor=1, metallicRoughnessTexture={"index": 0}), PICTURE
    ),
    "emissive factor": gltf_of(RED | GLOWING),
    "emissive map": gltf_of(RED | GLOWING | {"emissiveTexture": {"index": 0}}, PICTURE),
    "unlit": gltf_of(RED | {"extensions": {"KHR_materials_unlit": {}}})
    | {"extensionsUsed": ["KHR_materials_unlit"]},
    "blended": gltf_of(matte(0.8, 0.2, 0.2, 0.5) | {"alphaMode": "BLEND"}),
    "opaque with alpha": gltf_of(matte(0.8, 0.2, 0.2, 0.5)),
    "no normals": gltf_of(RED, arrays=cube_without("NORMAL")),
    "own camera": with_own_camera(gltf_of(RED)),
}


@pytest.mark.parametrize("name", ASSETS)
def test_asset(url, name):
    check_all(World(url, on_floor(mesh_of(ASSETS[name])), "?ao=off"))


def test_asset_sheared_by_unequal_scales(url):
    turned = with_node(ASSETS["textured"], rotation=[0, 0.38268, 0, 0.92388])
    check_all(World(url, on_floor(mesh_of(turned, [1.3, 0.6, 1])), "?ao=off"))


def test_mirrored_asset_keeps_its_outside(url):
    mirrored = World(url, on_floor(mesh_of(gltf_of(RED), [-1, 1, 1])), "?ao=off")
    check_depth(mirrored)
    check_labels(mirrored)
    # VTK draws it inside out and black, so its picture of the plain cube is the judge.
    expected = World(url, on_floor(mesh_of(gltf_of(RED)))).render("vtk", "color", SMALL)
    require("colour", close_colors(mirrored.render("overcast", "color", SMALL), expected), 0.97)


def test_asset_without_material_has_no_label(url):
    world = World(url, on_floor(mesh_of(gltf_of(None))), "?ao=off")
    check_color(world)
    ours, theirs = both(world, "label")
    assert np.mean(theirs == SUBJECT) > 0.2
    assert np.mean(ours[theirs == SUBJECT] == DONT_CARE) > 0.999


def test_asset_labelled_do_not_render_shows_that_label(url):
    label = g.RenderLabel.kDoNotRender
    labels = check_labels(World(url, on_floor(mesh_of(gltf_of(RED)), label=label)))
    assert np.mean(labels == int(label)) > 0.2


def test_vertex_colors_leave_labels_alone(url):
    cube = cube_arrays()
    painted = gltf_of(RED, arrays=cube | {"COLOR_0": cube["POSITION"] + 0.5})
    labels = World(url, on_floor(mesh_of(painted))).render("overcast", "label", SMALL)
    assert set(np.unique(labels)) - {DONT_CARE} == {FLOOR, SUBJECT}


def test_null_images(recorder):
    check_color(World(recorder.url, on_floor(mesh_of(gltf_of(RED))), "?ao=off"))
    assert last_scene(recorder)["images"] is None


def test_stale_basisu_source(recorder, tmp_path):
    gltf = gltf_of(TEXTURED, PICTURE) | {"extensionsUsed": ["KHR_texture_basisu"]}
    gltf["images"].append({"uri": data_uri(b"\xabKTX 20"), "mimeType": "image/ktx2"})
    gltf["textures"][0]["extensions"] = {"KHR_texture_basisu": {"source": 1}}

    def populate(world):
        on_floor(mesh_of(gltf))(world)
        world.add(g.Sphere(0.2), [1, 0, 0], texture=write_png(tmp_path / "a.png", QUARTERS[::-1]))

    check_color(World(recorder.url, populate, "?ao=off"))
    texture = last_scene(recorder)["textures"][1]
    assert texture["source"] == texture["extensions"]["KHR_texture_basisu"]["source"] == 1


def with_sparse_accessor(gltf):
    """Adds a copy of the positions' accessor that moves one vertex."""
    first = len(gltf["buffers"])
    for place, data in enumerate([bytes(4), np.ones(3, "<f4").tobytes()], first):
        gltf["buffers"].append({"uri": data_uri(data), "byteLength": len(data)})
        gltf["bufferViews"].append({"buffer": place, "byteLength": len(data)})
    indices = {"bufferView": first, "byteOffset": 0, "componentType": 5125}
    sparse = {"count": 1, "indices": indices, "values": {"bufferView": first + 1, "byteOffset": 0}}
    gltf["accessors"].append(gltf["accessors"][0] | {"sparse": sparse})
    return gltf


def test_sparse_accessor_is_refused_only_when_used(url):
    gltf = with_sparse_accessor(gltf_of(RED))
    check_depth(World(url, on_floor(mesh_of(gltf))))
    gltf["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = len(gltf["accessors"]) - 1
    with pytest.raises(RuntimeError, match="export the file without sparse accessors"):
        World(url, on_floor(mesh_of(gltf))).render("overcast", "depth", SMALL)


# Worlds with no camera, and errors


def test_empty_world(recorder):
    world = World(recorder.url, lambda _: None)
    assert (world.render("overcast", "color", SMALL) == [204, 229, 255, 255]).all()
    assert (world.render("overcast", "depth", SMALL) == np.inf).all()
    assert (world.render("overcast", "label", SMALL) == DONT_CARE).all()
    assert last_scene(recorder)["nodes"] is None


@pytest.mark.parametrize("image_type", ["color", "depth", "label"])
def test_world_of_only_gltf_is_told_to_add_a_shape(url, image_type):
    world = World(url, lambda world: world.add(mesh_of(gltf_of(RED)), [0, 0, 0]))
    with pytest.raises(RuntimeError, match="add one primitive shape"):
        world.render("overcast", image_type, SMALL)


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
