"""Time and memory at ten times the usual objects, triangles and pixels."""

from collections.abc import Callable
from statistics import median

import scenes
import uploads
from checks import ROUTE, Finding, capped_server
from lean_client import Client, Upload
from shot import VGA, Shot
from usage import peak_megabytes

# Ten, and a margin for noise and for the processor's caches.
MOST_GROWTH = 12
# Less than this is lost in the allocator's slack.
LEAST_MEGABYTES = 10
FRAMES = 9


def objects(scale: float) -> tuple[Upload, Shot]:
    scene = scenes.many_objects(round(5000 * scale))
    return uploads.posed(scene, uploads.shapes_of(scene)), VGA


def triangles(scale: float) -> tuple[Upload, Shot]:
    return uploads.as_glb(scenes.dense_model(round(400 * scale))), VGA


def pixels(scale: float) -> tuple[Upload, Shot]:
    size = round(1280 * scale**0.5), round(720 * scale**0.5)
    return uploads.as_glb(scenes.tabletop()), Shot(size)


LOADS = {"5,000 objects": objects, "500,000 triangles": triangles, "1280x720 pixels": pixels}


def measure(upload: Upload, shot: Shot) -> tuple[dict[str, float], float]:
    """The costs, with memory counted from that of a tiny frame, and the whole peak."""
    with capped_server() as server, Client(server.url) as client:
        client.post(ROUTE, uploads.as_glb(scenes.three_primitives()), Shot((16, 16)).options(0))
        base = peak_megabytes(server.pid)
        first, *rest = (
            1e3 * client.post(ROUTE, upload, shot.options(n)).seconds for n in range(FRAMES)
        )
        peak = peak_megabytes(server.pid)
    added = max(peak - base, LEAST_MEGABYTES)
    return {"first frame, ms": first, "later frames, ms": median(rest), "added MB": added}, peak


def check(load: Callable[[float], tuple[Upload, Shot]], is_quick: bool) -> Finding:
    scale = 0.05 if is_quick else 1
    (usual, _), (tenfold, peak) = measure(*load(scale)), measure(*load(10 * scale))
    outcome = "; ".join(f"{name} {usual[name]:.0f} to {tenfold[name]:.0f}" for name in usual)
    return Finding(outcome, peak, all(tenfold[name] <= MOST_GROWTH * usual[name] for name in usual))
