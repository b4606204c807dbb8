"""What the tests of the services compare with, and how they catch a worker at its work."""

import json
import subprocess
from contextlib import suppress

import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.services.cluster import UNSTENCIL, as_json
from tests.services.servers import http, wait_until


def extracted_locally(folder, jobs):
    """The lines of `unstencil extract`, run once for each job on one store, as they stand after the last."""
    for pages in jobs:
        text = "".join(json.dumps(as_json(page)) + "\n" for page in pages)
        command = [UNSTENCIL, "extract", "-", "--store", folder / "local.db", "-o", folder / "local", "--workers", "1"]
        subprocess.run(command, input=text, text=True, check=True, capture_output=True)
    return [json.loads(line) for line in (folder / "local" / "pages.jsonl").read_text("utf-8").splitlines()]


def ids_aside(lines):
    return [json.dumps({key: value for key, value in line.items() if key not in ("id", "revision")}) for line in lines]


def metric(process, name, **labels):
    """The sum of the samples that have these labels."""
    families = text_string_to_metric_families(http.get(process.url + "/metrics").text)
    samples = (sample for family in families for sample in family.samples if sample.name == name)
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def logged(processes, message):
    return [event for process in processes for event in process.events() if event["message"] == message]


def survivors(family):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(is_alive, family))


class Trap:
    """Holds the next process that claims work of this stage. Its services need the fault `traps`."""

    def __init__(self, folder, stage):
        self._held = folder / f"{stage}.held"
        (folder / f"{stage}.trap").touch()

    def sprung(self):
        """The work that is held."""
        return int(wait_until(lambda: self._held.exists() and self._held.read_text(), f"{self._held.name}"))

    def release(self):
        self._held.unlink()
