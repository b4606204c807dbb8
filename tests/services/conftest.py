from contextlib import ExitStack

import pytest

from tests.services.cluster import Cluster


@pytest.fixture
def new_cluster(tmp_path):
    """Starts the servers, and no service. The services' logs are shown if the test fails."""
    with ExitStack() as resources:

        def start(*arguments, **options):
            cluster = resources.enter_context(Cluster(tmp_path, *arguments, **options))
            resources.callback(cluster.show_logs)
            return cluster

        yield start
