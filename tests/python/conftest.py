"""Settings shared by the Python tests."""

import logging
import time
from collections.abc import Iterator

import pytest
from balancer import Balancer
from overcast import Client
from running import serving

# Drake warns of KHR_texture_basisu for every robot mesh that it loads.
logging.getLogger("drake").addFilter(lambda record: "basisu" not in record.getMessage())


@pytest.fixture(scope="module")
def url() -> Iterator[str]:
    with serving() as url:
        yield url


@pytest.fixture(scope="module")
def other_urls() -> Iterator[list[str]]:
    with serving("--workers", "1") as second, serving("--workers", "1") as third:
        yield [second, third]


@pytest.fixture
def client(url: str) -> Iterator[Client]:
    with Client(url) as client:
        yield client


@pytest.fixture
def balancer(url: str) -> Iterator[Balancer]:
    with Balancer(url) as balancer:
        yield balancer


@pytest.fixture
def waits(monkeypatch: pytest.MonkeyPatch) -> list[float]:
    """What the client asked to sleep for, which it does not."""
    asked: list[float] = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked
