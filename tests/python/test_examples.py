"""Runs the worked examples as a user would."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from running import ROOT

EXAMPLES = ROOT / "api/examples"


def run_example(name: str, *arguments: str | Path) -> str:
    command = [sys.executable, EXAMPLES / name, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_mujoco_example_sees_a_falling_mesh(url: str, tmp_path: Path) -> None:
    (tmp_path / "model.xml").write_text("""
      <mujoco>
        <option gravity="0 0 -2" timestep="0.0333333333333" integrator="RK4"/>
        <asset><mesh name="slab" vertex="0 0 0  2 0 0  0 1 0  2 1 0
                                         0 0 -.1  2 0 -.1  0 1 -.1  2 1 -.1"/></asset>
        <worldbody>
          <camera name="top" pos="0 0 5" fovy="90"/>
          <geom name="floor" type="plane" size="0 0 1"/>
          <geom name="hidden" size="0.1" pos="-1 -1 4" group="3"/>
          <body pos="0 0 1.04"><freejoint/>
            <geom name="slab" type="mesh" mesh="slab" rgba="1 0 0 1"/></body>
        </worldbody>
      </mujoco>""")
    arguments = "--model", tmp_path / "model.xml", "--frames", "6", "--out", tmp_path
    assert "top sees floor, slab;" in run_example("mujoco_cameras.py", url, *arguments)
    # In 0.2 s it has fallen 4 cm. At 4 m, with a focal length of 240, a metre is 60 pixels.
    on_slab = np.zeros((480, 640), bool)
    on_slab[180:240, 320:440] = True
    assert np.array_equal(np.load(tmp_path / "top_label.npy"), np.where(on_slab, 3, 1))
    assert np.allclose(np.load(tmp_path / "top_depth.npy"), np.where(on_slab, 4, 5), atol=1e-4)
    red, green, blue = np.array(Image.open(tmp_path / "top_color.png"))[210, 380]
    assert red > 150 and max(green, blue) < 80


def test_mujoco_example_agrees_with_mujocos_renderer(
    url: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("MUJOCO_GL", os.environ.get("MUJOCO_GL", "egl"))
    monkeypatch.syspath_prepend(EXAMPLES)
    import mujoco
    import mujoco_cameras
    from overcast import Client

    model = mujoco.MjModel.from_xml_string(mujoco_cameras.FALLING_SHAPES)
    # Multisampling would move MuJoCo's depth off the pixel centres, and its curves are coarse.
    model.vis.quality.offsamples = 0
    model.vis.quality.numslices = model.vis.quality.numstacks = 128
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 510)
    mujoco.mj_forward(model, data)
    with Client(url) as client:
        frames = mujoco_cameras.Cameras(client, model).render(data)
    assert list(frames) == ["front", "chase"]
    with mujoco.Renderer(model, 480, 640) as renderer:
        for name, frame in frames.items():
            renderer.enable_depth_rendering()
            renderer.update_scene(data, name)
            depth = renderer.render()
            renderer.enable_segmentation_rendering()
            renderer.update_scene(data, name)
            label = renderer.render()[..., 0] + 1
            alike = (label == frame.label) & (label > 0)
            equal, close = np.mean(label == frame.label), abs(depth - frame.depth)[alike] < 1e-3
            print(f"{name}: labels equal on {equal:.3%}, depth within 1 mm on {close.mean():.3%}")
            assert equal > 0.999 and close.mean() > 0.995
            for geom in range(1, model.ngeom + 1):
                either = (label == geom) | (frame.label == geom)
                assert alike[either].mean() > 0.99, frame.labels[geom]


def test_drake_example_sees_the_ball_at_rest(url: str, tmp_path: Path) -> None:
    run_example("drake_camera.py", url, "--out", tmp_path)
    depth, label = np.load(tmp_path / "drake_depth.npy"), np.load(tmp_path / "drake_label.npy")
    nearest_on_ball = np.dot([0.2, 1.5, -0.85], [0, np.cos(np.pi / 6), -np.sin(np.pi / 6)]) - 0.15
    # Labels are body indices: the world, the floor, the crate and then the ball.
    on_ball = label == 3
    assert depth[on_ball].min() == pytest.approx(nearest_on_ball, abs=2e-3)
    red, green, blue, _ = np.array(Image.open(tmp_path / "drake_color.png"))[on_ball].mean(axis=0)
    assert blue > 2 * green > 2 * red
