"""Frames a second from several clients, each a process of its own."""

import itertools
import multiprocessing
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection

from lean_client import Options, Upload, post_once
from timing import warm_up
from usage import ServerUsage

# A route, and what to post to it.
Request = tuple[str, Upload, Options]


def keep_asking(url: str, requests: Sequence[Request], pipe: Connection) -> None:
    def ask(frame: int) -> None:
        post_once(url, *requests[frame % len(requests)])

    warm_up(ask)
    pipe.send("ready")
    seconds = pipe.recv()
    start = time.perf_counter()
    for frames in itertools.count(1):
        ask(frames)
        if (elapsed := time.perf_counter() - start) > seconds:
            pipe.send(frames / elapsed)
            return


def measure_throughput(
    url: str, requests: Sequence[Request], clients: int, seconds: float
) -> tuple[float, float]:
    """Frames a second over all clients, and the cores that the server kept busy."""
    context = multiprocessing.get_context("spawn")
    pipes, processes = [], []
    for _ in range(clients):
        pipe, far_end = context.Pipe()
        process = context.Process(target=keep_asking, args=(url, requests, far_end), daemon=True)
        process.start()
        far_end.close()  # So that a client's failure ends our wait.
        pipes.append(pipe)
        processes.append(process)
    for pipe in pipes:
        pipe.recv()
    usage = ServerUsage()
    start, cpu_at_start = time.perf_counter(), usage.cpu_seconds()
    for pipe in pipes:
        pipe.send(seconds)
    rate = sum(pipe.recv() for pipe in pipes)
    cores = (usage.cpu_seconds() - cpu_at_start) / (time.perf_counter() - start)
    for process in processes:
        process.join()
    return rate, cores
