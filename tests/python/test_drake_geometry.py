"""The shapes, textures and meshes that Drake's client exports, and the quirks of its glTF."""

import json

import numpy as np
import pytest
from drake_checks import (
    DONT_CARE,
    FLOOR,
    MODES,
    SMALL,
    SUBJECT,
    both,
    check_color,
    check_depth,
    check_labels,
    close_colors,
    require,
)
from drake_world import (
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
)
from pydrake import geometry as g

QUARTERS = np.kron(
    [[[255, 40, 40], [40, 255, 40]], [[40, 40, 255], [255, 255, 40]]], np.ones((4, 4, 1))
)
TEXTURED = matte(1, 1, 1, baseColorTexture={"index": 0})
RED = matte(0.8, 0.2, 0.2)


@pytest.fixture(scope="module")
def recorder(url):
    with Recorder(url) as recording:
        yield recording


def last_scene(recorder):
    return json.loads(fields_of(recorder.uploads[-1])["scene"])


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


def write_png(path, texels):
    path.write_bytes(png_of(texels))
    return path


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


# Worlds with no camera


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
