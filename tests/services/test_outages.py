"""Under load and at default settings, whatever dies: no page is lost or counted twice, and work moves again."""

import time
from datetime import datetime

import pytest

from tests.services import sabotage
from tests.services.checks import Trap, logged
from tests.services.cluster import WORKERS
from tests.services.load import Load
from tests.services.servers import wait_until

PROMISED_SECONDS = 30


@pytest.fixture
def cluster(new_cluster, tmp_path):
    cluster = new_cluster(environment=sabotage.environment(tmp_path, "traps"))
    cluster.start_all()
    return cluster


def work_done(cluster, **fields):
    """The log's entry for the first such work to be finished."""
    workers = [process for name in WORKERS for process in cluster.processes[name]]

    def found():
        return [event for event in logged(workers, "Work done.") if fields.items() <= event.items()]

    return min(wait_until(found, f"work with {fields}"), key=began)


def first_of_its_batch(cluster, job):
    """The job that the log names for the work which this one shares."""

    def found():
        events = (event for process in cluster.processes["ingestion"] for event in process.events())
        return [event.get("with", job) for event in events if event.get("job") == job]

    return wait_until(found, f"job {job} to be unpacked")[0]


def began(event):
    return datetime.fromisoformat(event["time"]).timestamp() - event["seconds"]


def test_sigkill_of_each_service_in_turn(cluster):
    victims = {"unpack": "ingestion", "encode": "encoder", "place": "indexer", "induce": "induction"}
    deadlines = {}
    with Load(cluster) as load:
        for stage, name in victims.items():
            # With a collection for each, no victim's work queues behind another's, and their leases run out together.
            load.collection = name
            trap = Trap(cluster.folder, stage)
            work = trap.sprung()
            cluster.processes[name][-1].kill()
            killed = time.time()
            cluster.start(name).wait_ready()
            # How long Python takes to start on a busy machine is no part of the promise.
            deadlines[work] = max(killed + PROMISED_SECONDS, time.time() + PROMISED_SECONDS / 2)
        cluster.processes["gateway"][-1].kill()
        cluster.start("gateway").wait_ready()
        load.next_job()

    for work, deadline in deadlines.items():
        again = work_done(cluster, work=work)
        assert again["attempt"] == 2
        assert began(again) < deadline
    load.check_each_page_is_accounted_for_once()


def test_redis_restarted_flushed_and_frozen_and_postgresql_restarted(cluster):
    redis, postgresql, encoder = cluster.redis, cluster.postgresql, cluster.processes["encoder"][0]

    def restart_redis():
        redis.stop()
        load.next_job()
        assert (encoder.status("/healthz"), encoder.status("/readyz")) == (200, 503)
        redis.start()

    def freeze_redis():
        redis.freeze()
        load.next_job()
        load.next_job()
        redis.thaw()

    with Load(cluster) as load:
        for fault in (restart_redis, redis.client.flushall, freeze_redis):
            trap = Trap(cluster.folder, "encode")
            trap.sprung()
            queued = load.next_job()
            first = first_of_its_batch(cluster, queued)
            work_done(cluster, job=first, stage="unpack")
            fault()
            over = time.time()
            trap.release()
            assert began(work_done(cluster, job=first, stage="encode")) < over + PROMISED_SECONDS
            cluster.wait(queued)

        trap = Trap(cluster.folder, "encode")
        work = trap.sprung()
        postgresql.stop()
        trap.release()
        wait_until(lambda: logged([encoder], "The store does not answer. Work waits until it does."), "the outage")
        assert (encoder.status("/healthz"), encoder.status("/readyz")) == (200, 503)
        postgresql.start()
        over = time.time()
        again = work_done(cluster, work=work)
        assert began(again) < over + PROMISED_SECONDS
        assert again["attempt"] == 1, "An outage must not count against the pages."
        load.next_job()

    load.check_each_page_is_accounted_for_once()
