"""The deployment files, read as their tools would read them."""

import re
from pathlib import Path

import yaml

CHECKOUT = Path(__file__).parents[2]
KUBERNETES = CHECKOUT / "deploy" / "kubernetes"
SECRETS = {"UNSTENCIL_API_KEY": "a-key-for-tests", "POSTGRES_PASSWORD": "p@ss:w/rd#100%"}
OURS = ("gateway", "ingestion", "encoder", "indexer", "induction")

VARIABLE = re.compile(r"\$\{(?P<name>\w+):(?:-(?P<default>[^}]*)|\?[^}]*)\}")


def compose():
    """With `SECRETS` for its required variables, and defaults for the others."""

    def value(match):
        return SECRETS[match["name"]] if match["default"] is None else match["default"]

    written = yaml.safe_load((CHECKOUT / "docker-compose.yml").read_text("utf-8"))
    return each_string(written, lambda text: VARIABLE.sub(value, text))


def each_string(value, change):
    if isinstance(value, dict):
        return {key: each_string(one, change) for key, one in value.items()}
    if isinstance(value, list):
        return [each_string(one, change) for one in value]
    return change(value) if isinstance(value, str) else value


def instructions(name):
    """The words after each of the Dockerfile's instructions of this name."""
    lines = (CHECKOUT / "deploy" / "Dockerfile").read_text().replace("\\\n", "").splitlines()
    return [line.split()[1:] for line in lines if line.startswith(f"{name} ")]


def kustomization():
    return yaml.safe_load((KUBERNETES / "kustomization.yaml").read_text())


def objects(kind):
    """The Kubernetes objects of one kind, by name."""
    found = (
        one for name in kustomization()["resources"] for one in yaml.safe_load_all((KUBERNETES / name).read_text())
    )
    return {one["metadata"]["name"]: one for one in found if one["kind"] == kind}


def container(name):
    [only] = objects("Deployment")[name]["spec"]["template"]["spec"]["containers"]
    return only
