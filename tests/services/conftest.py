from contextlib import ExitStack

import pytest

from tests.services.cluster import Cluster


@pytest.fixture
def new_cluster(tmp_path):
    """Starts the servers, and no service. The services' logs are shown if the test fails."""
    with ExitStack() as resources:
        yield lambda *arguments, **options: resources.enter_context(Cluster(tmp_path, *arguments, **options))
    for log in sorted(tmp_path.glob("*.log")):
        print(f"--- {log.name}", *log.read_text().splitlines()[-25:], sep="\n")
