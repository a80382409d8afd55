"""Many more clients than the queue holds, while another process probes /healthz."""

import multiprocessing
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from statistics import median

from checks import ROUTE, Finding, capped_server
from lean_client import Client, Refusal, Upload, post_once
from pictures import differing_values
from shot import VGA
from usage import peak_megabytes

CLIENTS, VIEWS = 256, 16
SECONDS, QUICK_SECONDS = 20, 1
PAUSE_AFTER_503_SECONDS = 0.2
PROBE_PAUSE_SECONDS, MOST_PROBE_SECONDS = 0.02, 0.05


def probe(url: str, pipe: Connection) -> None:
    """On a new connection each time, as an orchestrator does."""
    pipe.send("ready")
    seconds = []
    while not pipe.poll(PROBE_PAUSE_SECONDS):
        with Client(url) as client:
            seconds.append(client.get("/healthz").seconds)
    pipe.send(seconds)


def verdict(png: bytes, truth: bytes) -> str:
    count = differing_values(png, truth)
    return f"WRONG in {count:,} values" if count else "correct"


def check(upload: Upload, is_quick: bool) -> Finding:
    def keep_asking(number: int) -> Counter[str]:
        answers: Counter[str] = Counter()
        while not answers or time.perf_counter() < end:
            try:
                body = post_once(server.url, ROUTE, upload, VGA.options(number % VIEWS)).body
                answers[verdict(body, truths[number % VIEWS])] += 1
            except Refusal as refusal:
                answers[f"status {refusal.status}"] += 1
                time.sleep(PAUSE_AFTER_503_SECONDS)
            except OSError as error:
                answers[type(error).__name__] += 1
        return answers

    with capped_server() as server, ThreadPoolExecutor(CLIENTS) as threads:
        truths = [post_once(server.url, ROUTE, upload, VGA.options(n)).body for n in range(VIEWS)]
        context = multiprocessing.get_context("spawn")
        pipe, far_end = context.Pipe()
        context.Process(target=probe, args=(server.url, far_end), daemon=True).start()
        far_end.close()  # So that a failed probe ends our wait.
        pipe.recv()
        end = time.perf_counter() + (QUICK_SECONDS if is_quick else SECONDS)
        answers = sum(threads.map(keep_asking, range(CLIENTS)), Counter[str]())
        pipe.send("stop")
        probes, peak = pipe.recv(), peak_megabytes(server.pid)
    outcome = (
        f"{', '.join(f'{count:,} {answer}' for answer, count in answers.items())}; "
        f"{len(probes)} probes, median {1e3 * median(probes):.1f} ms, worst {1e3 * max(probes):.1f}"
    )
    is_right = answers.keys() - {"status 503"} == {"correct"}
    return Finding(outcome, peak, is_right and max(probes) <= MOST_PROBE_SECONDS)
