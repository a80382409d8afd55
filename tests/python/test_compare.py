"""Comparing, against NVIDIA's FLIP and against files as other programs save them."""

import io
import json
import struct
import subprocess
import zlib

import flip_evaluator
import numpy as np
import pytest
from overcast import OvercastError
from PIL import Image, ImageFilter
from running import PROGRAM, ROOT

RANDOM = np.random.RandomState(1)


def picture(name):
    return Image.open(ROOT / "docs/pictures" / name).convert("RGB")


def saved(image, kind="png", **how):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind, **how)
    return file.getvalue()


def noise(height, width):
    return RANDOM.randint(0, 256, (height, width, 3), "u1")


def pairs():
    still, arm, evening = map(picture, ("with-ao.jpg", "robot-arm.jpg", "evening.jpg"))
    spotted = np.array(arm)
    spotted[60:68, 120:130] = 0, 255, 0
    return {
        "ao": (still, picture("without-ao.jpg")),
        "radius": (picture("radius-0.25.png"), picture("radius-0.05.png")),
        "shifted": (arm, np.roll(arm, 2, 1)),
        "blurred": (evening, evening.filter(ImageFilter.GaussianBlur(2))),
        "jpeg": (still, Image.open(io.BytesIO(saved(still, "jpeg", quality=10)))),
        "swapped channels": (arm, np.array(arm)[..., ::-1]),
        "darker": (evening, (np.array(evening) * 0.95).astype("u1")),
        "spot": (arm, spotted),
        "noise": (noise(67, 131), noise(67, 131)),
        "tiny": (noise(3, 5), noise(3, 5)),
        "green and blue": (Image.new("RGB", (40, 30), "lime"), Image.new("RGB", (40, 30), "blue")),
    }


PAIRS = pairs()


@pytest.mark.parametrize("pair", PAIRS.values(), ids=PAIRS)
def test_measures_agree_with_flip_evaluator_and_numpy(client, pair):
    a, b = (np.ascontiguousarray(side) for side in pair)
    _, mean, _ = flip_evaluator.evaluate(a.astype("f4") / 255, b.astype("f4") / 255, "LDR")
    found = client.compare(saved(a), saved(b))
    assert found.flip_mean == pytest.approx(mean, abs=5e-4, rel=0)
    assert found.flip_mean == pytest.approx(mean, rel=0.005)
    error = np.abs(a.astype(int) - b)
    assert found.differing_pixels == error.any(2).sum()
    assert found.outliers == (error > 1).any(2).sum()
    assert found.max_error == error.max()
    assert found.rmse == pytest.approx(np.sqrt(np.mean(error**2)))
    assert not found.match
    heat = np.array(Image.open(io.BytesIO(found.heatmap)))
    assert heat.any(2)[error.any(2)].all()


def interlaced_png(rgb):
    """Pillow cannot write Adam7."""
    passes = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)]
    rows = [row for x, y, dx, dy in [*passes, (0, 1, 1, 2)] for row in rgb[y::dy, x::dx]]
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", rgb.shape[1], rgb.shape[0], 8, 2, 0, 0, 1),
        b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)),
        b"IEND",
    ]
    framed = [struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def test_every_way_to_save_the_same_pixels_is_equal(client):
    grey = Image.fromarray(RANDOM.randint(0, 2, (21, 34), "u1") * 255)
    plain = saved(grey.convert("RGB"))
    others = [saved(grey.convert(mode), optimize=True) for mode in ("1", "L", "LA", "P", "RGBA")]
    others += [
        interlaced_png(np.array(grey.convert("RGB"))),
        saved(grey, "webp", lossless=True),
        saved(np.array(grey, "u2") * 257),
    ]
    for other in others:
        assert client.compare(plain, other).differing_pixels == 0
        assert client.compare(other, saved(np.roll(grey, 1))).differing_pixels > 300
    jpeg = saved(picture("with-ao.jpg"), "jpeg")
    assert client.compare(jpeg, saved(Image.open(io.BytesIO(jpeg)))).match


def test_depth_and_labels_are_numbers(client):
    numbers = RANDOM.randint(300, 60000, (480, 640)).astype("u2")
    for step in 1, 2, 256:
        other = numbers.copy()
        other[7, 9] += step
        found = client.compare(saved(numbers), saved(other))
        assert (found.match, found.kind, found.flip_mean) == (False, "label", None)
        assert (found.differing_pixels, found.max_error) == (1, step)
        assert found.rmse == pytest.approx(step / np.sqrt(numbers.size))
        assert client.compare(saved(numbers), saved(other), numbers="depth").match == (step == 1)
        assert client.compare(saved(numbers), saved(other), max_wrong_pixels=1).match
    assert not client.compare(saved(numbers), saved(numbers + 1), tolerance=9).match
    assert "colours" in client.compare(saved(numbers), saved(noise(480, 640))).reason


def test_files_named_depth_get_its_tolerance_everywhere(client, tmp_path):
    paths = [tmp_path / "depth.png", tmp_path / "new Depth.PNG"]
    for depth, path in enumerate(paths, 1000):
        path.write_bytes(saved(np.full((4, 4), depth, "u2")))
    assert client.compare(*paths).match
    printed = subprocess.run([PROGRAM, "compare", *paths], capture_output=True, check=True).stdout
    assert json.loads(printed)["kind"] == "depth"


def test_a_broken_image_is_an_error_that_names_its_side(client):
    with pytest.raises(OvercastError, match=r"cut short.*actual"):
        client.compare(saved(noise(9, 9)), saved(noise(9, 9))[:60])
