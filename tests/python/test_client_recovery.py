"""The Python client with lost assets, busy servers and broken connections."""

import json
import multiprocessing
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from balancer import Balancer, canned
from client_scenes import (
    FLOOR,
    GREEN,
    RED,
    SQUARE,
    SQUARE_FACES,
    VIEW,
    floor_depth,
    hue,
    png_of,
    scene_of,
    square_at,
    write_gltf,
    write_obj,
)
from overcast import Asset, Client, OvercastError, mesh_glb


def test_only_missing_assets_are_sent_again(balancer: Balancer, other_urls: list[str]) -> None:
    with Client(balancer.url) as client:
        lost = client.upload(square_at(0.11))
        balancer.replicas = other_urls[:1]
        held = client.upload(square_at(0.12))
        balancer.requests.clear()
        scene = scene_of({"asset": lost.id}, {"asset": held, "position": [-1, 0, 0]})
        assert client.render(scene).depth[10, [25, 15]] == pytest.approx([1.89, 1.88])
    assert balancer.routes() == ["/v1/render", "/v1/assets", "/v1/render"]


def test_an_asset_that_the_client_forgot_is_an_error(
    balancer: Balancer, other_urls: list[str]
) -> None:
    with Client(balancer.url) as client:
        asset = client.upload(square_at(0.21))
        client.forget(asset)
        balancer.replicas = other_urls[:1]
        with pytest.raises(OvercastError) as raised:
            client.render(scene_of({"asset": asset}))
    assert (raised.value.code, raised.value.ids) == ("unknown_asset", (asset.id,))


@pytest.mark.parametrize("replica_count", [2, 3])
@pytest.mark.parametrize("asset_count", [1, 2, 3])
def test_replicas_in_turn_all_come_to_hold_the_assets(
    url: str, other_urls: list[str], replica_count: int, asset_count: int
) -> None:
    heights = 0.1 * replica_count + 0.01 * asset_count + 0.001 * np.arange(1, asset_count + 1)
    with Balancer(*[url, *other_urls][:replica_count]) as balancer, Client(balancer.url) as client:
        scene = scene_of(*({"asset": client.upload(square_at(height))} for height in heights))
        for _ in range(12):
            assert client.render(scene).depth[10, 25] == pytest.approx(2 - heights.max())
    assert balancer.routes()[-replica_count:] == ["/v1/render"] * replica_count


def test_assets_travel_with_the_scene_when_uploads_do_not_help(
    balancer: Balancer, other_urls: list[str], tmp_path: Path
) -> None:
    with Client(balancer.url) as client:
        # Their files have the same names, and must not be taken for each other's.
        red = client.upload(write_gltf(tmp_path / "red", RED))
        green = client.upload(write_gltf(tmp_path / "green", GREEN))
        balancer.replicas = other_urls[:1]
        balancer.requests.clear()
        balancer.canned = [unknown(red), stored(red), unknown(red), stored(red), stored(red)]
        scene = scene_of({"asset": red}, {"children": [{"asset": green, "position": [-1, 0, 0]}]})
        color = client.render(scene, outputs=["color"]).color
    assert (tuple(color[10, 25]), tuple(color[10, 15])) == (RED, GREEN)
    assert balancer.routes().count("/v1/render") == 3 and not balancer.canned


@pytest.mark.parametrize("uploads_help", [True, False])
@pytest.mark.parametrize("use", ["texture", "asset", "faces", "option", "obj"])
def test_pictures_and_other_formats_are_sent_again(
    balancer: Balancer, other_urls: list[str], tmp_path: Path, use: str, uploads_help: bool
) -> None:
    # A shade that no other test has given to the servers.
    shade = (255, sum(use.encode()) % 32, uploads_help)
    with Client(balancer.url) as client:
        asset = client.upload(write_obj(tmp_path, shade) if use == "obj" else png_of([shade]))
        scene: Any = {
            "texture": scene_of({"children": [{**FLOOR, "material": {"texture": asset}}]}),
            "asset": {"environment": {"asset": asset}},
            "faces": {"environment": {"faces": [asset] * 6}},
            "option": mesh_glb(SQUARE - 9, SQUARE_FACES),
            "obj": scene_of({"asset": asset}),
        }[use]
        options: dict[str, Any] = {**VIEW, "outputs": ["color"], "background": "environment"}
        if use == "option":
            options["environment"] = {"asset": asset}
        balancer.replicas = other_urls[:1]
        balancer.requests.clear()
        if not uploads_help:
            balancer.canned = [unknown(asset), stored(asset), unknown(asset), *[stored(asset)] * 2]
        assert hue(client.render(scene, **options).color[10, 25]) == RED
    assert balancer.routes().count("/v1/render") == (2 if uploads_help else 3)


def unknown(asset: Asset) -> bytes:
    error = {"code": "unknown_asset", "message": "", "ids": [asset.id]}
    return canned(404, body=json.dumps({"error": error}))


def stored(asset: Asset) -> bytes:
    return canned(200, body=json.dumps(vars(asset)))


def test_one_connection_serves_until_the_server_closes_it(balancer: Balancer) -> None:
    with Client(balancer.url) as client:
        assert [floor_depth(client, height) for height in (0, 1)] == pytest.approx([2, 1])
        (first,) = balancer.connections
        first.shutdown(socket.SHUT_RDWR)
        assert [floor_depth(client, height) for height in (0, 1)] == pytest.approx([2, 1])
    assert len(balancer.connections) == 2


def test_small_writes_are_not_delayed(url: str, monkeypatch: pytest.MonkeyPatch) -> None:
    connect, sockets = socket.create_connection, []

    def keep_socket(*arguments: Any) -> socket.socket:
        sockets.append(connect(*arguments))
        return sockets[-1]

    monkeypatch.setattr(socket, "create_connection", keep_socket)
    with Client(url) as client:
        client.info()
        assert sockets[0].getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
    assert sockets[0].fileno() == -1


def test_busy_is_tried_again_after_the_time_asked(balancer: Balancer, waits: list[float]) -> None:
    balancer.canned = [canned(503, f"Retry-After: {asked}\r\n") for asked in (4, 9999, "soon")]
    with Client(balancer.url) as client:
        assert floor_depth(client) == pytest.approx(2)
    assert 4 <= waits[0] <= 5 and waits[1] == 30 and 1 <= waits[2] <= 1.25


def test_retries_end(balancer: Balancer, waits: list[float]) -> None:
    balancer.canned = [canned(503, body="<h1>No replicas</h1>")] * 5
    with Client(balancer.url, retries=2) as client, pytest.raises(OvercastError) as raised:
        floor_depth(client)
    assert (raised.value.status, raised.value.code) == (503, "http_error")
    assert "No replicas" in raised.value.message
    assert (len(balancer.requests), len(waits)) == (3, 2)


def test_a_reply_cut_short_is_an_error(balancer: Balancer) -> None:
    balancer.canned = [canned(200, body="x" * 2000)[:-1]]
    with Client(balancer.url) as client:
        with pytest.raises(ConnectionError, match="middle of a reply"):
            floor_depth(client)
        assert floor_depth(client) == pytest.approx(2)


def test_a_silent_server_times_out() -> None:
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with Client(url, timeout=0.05) as client, pytest.raises(TimeoutError):
            client.info()


def test_a_proxy_with_a_prefix_a_token_and_chunked_replies(balancer: Balancer) -> None:
    balancer.prefix, balancer.sends_chunks = "/farm", True
    with Client(balancer.url + "/farm/", headers={"Authorization": "Bearer x"}) as client:
        depth = client.render(scene_of(FLOOR)).depth
    assert np.allclose(depth, 2) and depth.flags.writeable
    assert balancer.routes() == ["/farm/v1/render"]
    assert balancer.requests[0][1]["Authorization"] == "Bearer x"


def test_threads_share_a_client(client: Client) -> None:
    heights = np.linspace(0, 1, 32)
    with ThreadPoolExecutor(4) as threads:
        depths = list(threads.map(lambda height: floor_depth(client, height), heights))
    assert depths == pytest.approx(2 - heights)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_opens_its_own_connection(balancer: Balancer) -> None:
    with Client(balancer.url) as client:
        floor_depth(client)
        child = multiprocessing.get_context("fork").Process(target=floor_depth, args=[client])
        child.start()
        child.join()
        assert child.exitcode == 0 and floor_depth(client) == pytest.approx(2)
    assert len(balancer.connections) == 2
