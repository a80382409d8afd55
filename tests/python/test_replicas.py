"""Replicas that share an asset folder, behind HAProxy with docker/haproxy.cfg."""

import contextlib
import hashlib
import json
import os
import resource
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPSConnection

import pytest
from client_scenes import FLOOR, SQUARE, SQUARE_FACES, STL, join_glb, scene_of, split_glb
from fleet import TOKEN, Fleet, free_port, send, wait_until
from overcast import mesh_glb

MEBIBYTE = 1 << 20
DEPTH = "/v1/render/depth.npy"
SQUARE_GLB = mesh_glb(SQUARE, SQUARE_FACES)


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path) as fleet:
        yield fleet


def id_of(content):
    return "sha256:" + hashlib.sha256(content).hexdigest()


def scene(*objects, padding=0):
    return json.dumps(scene_of(*objects)).encode() + b" " * padding


def render_asset(to, content):
    return send(to, "POST", DEPTH, scene({"asset": id_of(content)}))


def is_held(to, content):
    return {200: True, 404: False}[send(to, "HEAD", f"/v1/assets/{id_of(content)}").status]


def code_of(reply):
    return json.loads(reply.body)["error"]["code"]


def large_square(size):
    """The same picture as SQUARE_GLB, from a file of about this size."""
    return join_glb(*split_glb(SQUARE_GLB), padding=size)


def square_picture(to):
    assert send(to, "POST", "/v1/assets", SQUARE_GLB).status == 200
    picture = render_asset(to, SQUARE_GLB)
    assert picture.status == 200
    assert picture.body != send(to, "POST", DEPTH, scene()).body
    return picture.body


def renders_in(log):
    return log.read_text().count(DEPTH)


def test_an_asset_posted_once_is_drawn_by_both_replicas(fleet):
    replicas = [fleet.start_replica(0), fleet.start_replica(1)]
    fleet.start_proxy()
    expected, large = square_picture(fleet.address), large_square(8 * MEBIBYTE)
    assert json.loads(send(fleet.address, "POST", "/v1/assets", large).body)["id"] == id_of(large)
    for to in (*(replica.address for replica in replicas), fleet.address):
        assert is_held(to, large)
        assert render_asset(to, large).body == expected


def test_the_proxy_ends_tls_and_logs_ids_but_no_tokens(fleet, tmp_path):
    pem, port = str(tmp_path / "tls.pem"), free_port()
    make_certificate = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=overcast"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem]
    subprocess.run([*make_certificate.split(), *names], check=True, capture_output=True)
    replicas = [fleet.start_replica(0), fleet.start_replica(1)]
    fleet.start_proxy(PROXY_TLS_PEM=pem, PROXY_TLS_LISTEN=f"127.0.0.1:{port}")

    trust = ssl.create_default_context(cafile=pem)
    with contextlib.closing(HTTPSConnection("127.0.0.1", port, context=trust)) as connection:
        for token, status in (("wrong", 401), (TOKEN, 200)):
            connection.request("POST", f"{DEPTH}?token={token}", scene(FLOOR))
            response = connection.getresponse()
            response.read()
            assert response.status == status
    request_id = response.getheader("X-Request-Id")
    wait_until(lambda: request_id in fleet.proxy_log.read_text())
    wait_until(lambda: any(request_id in replica.log.read_text() for replica in replicas))
    assert not any(TOKEN in log.read_text() for log in tmp_path.glob("*.log"))


def test_sigterm_under_load_loses_no_request(fleet):
    leaving = fleet.start_replica(0, "--drain-seconds", "3")
    staying = fleet.start_replica(1)
    fleet.start_proxy()
    expected = send(staying.address, "POST", DEPTH, scene(FLOOR))
    assert expected.status == 200
    done = threading.Event()

    def load(keeps_alive, padding):
        with contextlib.closing(HTTPConnection(fleet.address, timeout=60)) as connection:
            while not done.is_set():
                to = connection if keeps_alive else fleet.address
                reply = send(to, "POST", DEPTH, scene(FLOOR, padding=padding))
                assert reply[:2] == expected[:2]

    with ThreadPoolExecutor(8) as threads:
        # The proxy cannot send the padded requests a second time.
        clients = [threads.submit(load, i % 2, i // 4 * MEBIBYTE) for i in range(8)]
        try:
            wait_until(lambda: min(renders_in(leaving.log), renders_in(staying.log)) > 20)
            leaving.process.terminate()
            assert leaving.process.wait(60) == 0
            served = renders_in(staying.log)
            wait_until(lambda: renders_in(staying.log) > served + 20)
        finally:
            done.set()
            for client in clients:
                client.result()


def test_a_replica_that_has_just_died_is_passed_over(fleet):
    dead, _ = fleet.start_replica(0), fleet.start_replica(1)
    fleet.start_proxy()
    dead.process.kill()
    dead.process.wait()
    for _ in range(4):
        assert send(fleet.address, "POST", DEPTH, scene(FLOOR, padding=MEBIBYTE)).status == 200


def test_a_full_replica_passes_a_small_request_to_the_other(fleet):
    full = fleet.start_replica(0, "--queue", "0")
    fleet.start_replica(1)
    fleet.start_proxy()
    with ThreadPoolExecutor(6) as threads:
        replies = threads.map(lambda _: send(fleet.address, "POST", DEPTH, scene(FLOOR)), range(90))
        assert {reply.status for reply in replies} == {200}
    assert '"status":503' in full.log.read_text()


@pytest.mark.parametrize("moment", ["receiving", "writing"])
def test_sigkill_during_an_upload_leaves_no_damaged_asset(fleet, moment):
    victim, survivor = fleet.start_replica(0), fleet.start_replica(1)
    expected, large = square_picture(survivor.address), large_square(16 * MEBIBYTE)
    before = set(os.listdir(fleet.assets))

    def pieces():
        yield large[: len(large) // 2]
        if moment == "receiving":
            victim.process.kill()
            victim.process.wait()
        yield large[len(large) // 2 :]

    with ThreadPoolExecutor(1) as threads:
        upload = threads.submit(send, victim.address, "POST", "/v1/assets", pieces())
        while not upload.done() and set(os.listdir(fleet.assets)) == before:
            time.sleep(0.0002)
        victim.process.kill()
    victim.process.wait()
    restarted = fleet.start_replica(0)
    fleet.start_proxy()

    for file in fleet.assets.iterdir():
        assert file.suffix == ".part" or id_of(file.read_bytes()) == f"sha256:{file.name}"
    for to in (restarted.address, survivor.address, fleet.address):
        reply = render_asset(to, large)
        # The write may just have won the race.
        assert reply.body == expected if is_held(to, large) else code_of(reply) == "unknown_asset"
    assert send(fleet.address, "POST", "/v1/assets", large).status == 200
    assert render_asset(restarted.address, large).body == expected
    assert render_asset(survivor.address, large).body == expected


@pytest.mark.parametrize("blocked", [".files", ""])
def test_an_asset_with_only_some_of_its_files_written_is_unknown(fleet, blocked):
    writer, reader = fleet.start_replica(0), fleet.start_replica(1)
    model = STL.encode()
    obstacle = fleet.assets / (id_of(model).removeprefix("sha256:") + blocked)
    obstacle.mkdir()
    reply = send(writer.address, "POST", "/v1/assets?filename=a.stl", model)
    assert code_of(reply) == "storage_failed"
    obstacle.rmdir()
    assert not is_held(writer.address, model) and not is_held(reader.address, model)
    assert code_of(render_asset(reader.address, model)) == "unknown_asset"
    assert send(writer.address, "POST", "/v1/assets?filename=a.stl", model).status == 200
    assert render_asset(reader.address, model).status == 200


def start_with_a_mebibyte_of(fleet, limit):
    if limit == "file size":
        replica = fleet.start_replica(0)
        resource.prlimit(replica.process.pid, resource.RLIMIT_FSIZE, (MEBIBYTE, MEBIBYTE))
        return replica
    fleet.assets.mkdir()
    mount = 'mount -t tmpfs -o size=1m tmpfs "$0" && exec "$@"'
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, str(fleet.assets)]
    if subprocess.run([*wrapper, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system allows no private tmpfs")
    return fleet.start_replica(0, wrapper=wrapper)


@pytest.mark.parametrize("limit", ["disk", "file size"])
def test_a_full_disk_costs_one_request(fleet, limit):
    replica = start_with_a_mebibyte_of(fleet, limit)
    expected, large = square_picture(replica.address), large_square(2 * MEBIBYTE)
    reply = send(replica.address, "POST", "/v1/assets", large)
    assert (reply.status, code_of(reply)) == (500, "storage_failed")
    assert not is_held(replica.address, large)
    # This fits only if the failed write gave its room back.
    smaller = large_square(MEBIBYTE // 2)
    assert send(replica.address, "POST", "/v1/assets", smaller).status == 200
    assert render_asset(replica.address, smaller).body == expected


def test_abandoned_drafts_are_removed_and_nothing_else(fleet):
    fleet.assets.mkdir()
    abandoned, recent = (f"{'a' * 64}.{digit * 16}.part" for digit in "01")
    others = ["b" * 64, "notes.part", "holiday.not-hex-16-chars.part"]
    for name in (abandoned, recent, *others):
        (fleet.assets / name).touch()
        age = 600 if name == recent else 7200
        os.utime(fleet.assets / name, (time.time() - age,) * 2)
    square_picture(fleet.start_replica(0).address)
    stored = id_of(SQUARE_GLB).removeprefix("sha256:")
    assert set(os.listdir(fleet.assets)) == {recent, stored, *others}
