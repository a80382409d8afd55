"""Each of the server's limits, just below and far above."""

import resource
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import scenes
import uploads
from checks import Finding, capped_server
from lean_client import Client, Options, Refusal, Reply, Upload, post_once
from shot import UHD, VGA
from stress_requests import MEBIBYTE, REQUESTS, TINY, limits_of, padded_glb
from usage import peak_megabytes

ROUTE = "/v1/render"
JUST_BELOW, FAR_ABOVE = 1, 5
MOST_REFUSAL_SECONDS = 10
QUICK_LIMITS = {
    "max_body_mb": 4,
    "max_image_side": 1024,
    "max_megapixels": 1,
    "max_triangles": 100_000,
    "max_objects": 10_000,
    "max_lights": 8,
    "max_json_values": 100_000,
    "max_json_depth": 32,
    "max_texture_mb": 32,
    "max_connections": 20,
    "max_inflight_mb": 16,
    "queue": 8,
    "timeout": 2,
    "idle_timeout": 2,
}
SERVED, REFUSED, CLOSED = "served", "refused by name", "closed"

# How the server answered a load of some amount, and how often.
Answers = Counter[str]


def flag_of(limit: str) -> str:
    return "--" + limit.replace("_", "-")


def answer(limit: str, receive: Callable[[], Reply]) -> str:
    try:
        receive()
    except Refusal as refusal:
        return REFUSED if flag_of(limit) in refusal.text else str(refusal)
    except ConnectionError:
        return CLOSED
    return SERVED


def one_request(limit: str, url: str, amount: int) -> Answers:
    with Client(url) as client:
        upload, options = REQUESTS[limit](client, amount)
    return Counter([answer(limit, partial(post_once, url, ROUTE, upload, options))])


def held_uploads(
    limit: str, url: str, count: int, upload: Upload, options: Options, pause: float = 0
) -> Answers:
    """All stop one byte short. They finish together if the queue is on trial, and else in turn."""
    body, answers = memoryview(upload[1]), Answers()
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(url)) for _ in range(count)]
        for client in clients:
            client.begin_post(ROUTE, upload, options)
            client.send(body[:-1])
        time.sleep(pause)
        for group in [clients] if limit == "queue" else [[client] for client in clients]:
            for client in group:
                client.send(body[-1:])
            answers.update(answer(limit, client.receive) for client in group)
    return answers


def connections(limit: str, url: str, amount: int) -> Answers:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    return held_uploads(limit, url, amount - 1, padded_glb(0), TINY)


def bytes_in_flight(limit: str, url: str, amount: int) -> Answers:
    with Client(url) as client:
        each = limits_of(client)["max_body_mb"] // 2
    return held_uploads(limit, url, amount // each, padded_glb(each * MEBIBYTE * 99 // 100), TINY)


def queue(limit: str, url: str, amount: int) -> Answers:
    return held_uploads(limit, url, amount, padded_glb(0), VGA.options(0))


def silence(limit: str, url: str, seconds: float) -> Answers:
    return held_uploads(limit, url, 1, padded_glb(0), TINY, pause=seconds)


def endless_render(limit: str, url: str, _: int) -> Answers:
    options = UHD.options(0) | {"ao": "raytraced", "raytraced.sample_count": 4096}
    upload, look = uploads.as_glb(scenes.tabletop()), options | {"raytraced.blur": False}
    return Counter([answer(limit, partial(post_once, url, ROUTE, upload, look))])


# Each limit's load, and the multiples of the limit that are tried.
TRIALS: dict[str, tuple[Callable[[str, str, int], Answers], tuple[float, ...]]] = {
    **dict.fromkeys(REQUESTS, (one_request, (JUST_BELOW, FAR_ABOVE))),
    "max_connections": (connections, (JUST_BELOW, FAR_ABOVE)),
    "max_inflight_mb": (bytes_in_flight, (JUST_BELOW, FAR_ABOVE)),
    "queue": (queue, (JUST_BELOW, FAR_ABOVE)),
    "idle_timeout": (silence, (0.9, 2)),
    # No render takes a known time, so this one is tried only from above.
    "timeout": (endless_render, (FAR_ABOVE,)),
}


def is_right(limit: str, multiple: float, answers: Answers, overtime: float) -> bool:
    if multiple <= 1:
        return answers.keys() == {SERVED}
    if limit in REQUESTS or limit == "timeout":
        return answers.keys() == {REFUSED} and overtime <= MOST_REFUSAL_SECONDS
    # Of many requests some are served, and a connection that is dropped may get no answer.
    allowed = {REFUSED, CLOSED} if limit in ("max_connections", "idle_timeout") else {REFUSED}
    turned_away = answers.keys() - {SERVED}
    return bool(turned_away) and turned_away <= allowed


def check(limit: str, multiple: float, is_quick: bool) -> Finding:
    flags = [flag_of(limit), str(QUICK_LIMITS[limit])] if is_quick else []
    if is_quick and limit == "max_inflight_mb":
        flags += ["--max-body-mb", str(QUICK_LIMITS["max_body_mb"])]
    with capped_server(*flags) as server:
        with Client(server.url) as client:
            value = limits_of(client)[limit]
        start = time.perf_counter()
        answers = TRIALS[limit][0](limit, server.url, int(multiple * value))
        seconds = time.perf_counter() - start
        post_once(server.url, ROUTE, padded_glb(0), TINY)  # It must still render.
        peak = peak_megabytes(server.pid)
    counts = ", ".join(f"{count:,} {name}" for name, count in answers.items())
    has_passed = is_right(limit, multiple, answers, seconds - (value if limit == "timeout" else 0))
    return Finding(f"the limit is {value:,}; {counts} in {seconds:.2f} s", peak, has_passed)


def check_that_all_are_tried() -> Finding:
    with capped_server() as server, Client(server.url) as client:
        # The side of a texture has no flag.
        limits = {name for name in limits_of(client) if name.startswith("max_")} - {
            "max_texture_side"
        }
        untried, peak = sorted(limits - TRIALS.keys()), peak_megabytes(server.pid)
    return Finding(f"untried: {', '.join(untried) or 'none'}", peak, not untried)
