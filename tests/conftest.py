"""Settings and fixtures for every test."""

import gc
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# The same examples on every run, and no verdict that depends on how busy the machine is.
settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A run that a script starts in the background ignores Ctrl-C, and so would every process to which a test sends one.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

# These mostly wait for other processes. Begun first, they fall to one of pytest's processes, while the others compute.
_FIRST = ("browser", "services", "deploy", "scrapy")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What collecting imports stays to the end, so the garbage collector need never look through it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.parent.name not in _FIRST)


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def example_crawl(checkout):
    return checkout / "examples" / "crawl"
