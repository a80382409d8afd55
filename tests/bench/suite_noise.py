"""The noise of our SSAO beside VTK's, since speed bought with noise would be no gain."""

from pathlib import Path

import scenes
import uploads
from lean_client import post_once
from parts import Job
from pictures import Picture, levels, rms
from plan import Plan
from results import Case, Row
from shot import HD, VGA, Shot
from sides import peer

MOST_VTK_SAMPLES = 1000


def measure(plan: Plan, name: str | Path, shot: Shot) -> dict[str, float]:
    scene = scenes.build(name)

    def ours(samples: int, blur: bool) -> Picture:
        options = shot.options(0) | {"ssao.sample_count": samples, "ssao.blur": blur}
        with plan.server() as server:
            reply = post_once(server.url, "/v1/render/ao.png", uploads.as_glb(scene), options)
        return levels(reply.body)

    def theirs(samples: int, blur: bool) -> Picture:
        with peer("peer_vtk.Parts", scene, shot, Job("ao", samples, blur)) as side:
            return levels(side.pictures()["image"])

    our_best, their_best = ours(MOST_VTK_SAMPLES, False), theirs(MOST_VTK_SAMPLES, False)
    our_noise, their_noise = rms(ours(128, True) - our_best), rms(theirs(128, True) - their_best)
    return {
        "Our noise": our_noise,
        "VTK's noise": their_noise,
        "Ours / VTK's": our_noise / their_noise,
        "Agreement": rms(our_best - their_best),
    }


def run(plan: Plan) -> None:
    names: list[str | Path] = [scenes.TABLETOP, scenes.DENSE, *plan.models]
    for name, shot in [*((name, VGA) for name in names), (scenes.TABLETOP, HD)]:
        case = Case(scenes.name_of(name), shot.name, "SSAO noise", "")
        if plan.wants_figures(case):
            plan.record(Row("Noise", case, figures=measure(plan, name, shot)))
