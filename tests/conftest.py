"""Settings and fixtures for every test."""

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


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def example_crawl(checkout):
    return checkout / "examples" / "crawl"
