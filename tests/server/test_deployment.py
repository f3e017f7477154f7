"""The manifests and the manual agree with the service's settings."""

import re
from pathlib import Path

import yaml

from evalsure import cgroup
from evalsure.server.access import OPEN_PATHS
from evalsure.server.settings import Settings

ROOT = Path(__file__).parents[2]
KUBERNETES = ROOT / "deploy" / "kubernetes"
DEFAULTS = Settings.model_construct()


def manifests():
    files = yaml.safe_load((KUBERNETES / "kustomization.yaml").read_text())["resources"]
    return {
        found["kind"]: found for found in (yaml.safe_load((KUBERNETES / name).read_text()) for name in files)
    }


def test_the_kubernetes_objects_refer_to_each_other():
    found = manifests()
    deployment = found["Deployment"]
    pod = deployment["spec"]["template"]
    (port,) = pod["spec"]["containers"][0]["ports"]
    assert found["Service"]["spec"]["selector"] == pod["metadata"]["labels"]
    assert found["Service"]["spec"]["ports"][0]["targetPort"] == port["name"]
    assert port["containerPort"] == DEFAULTS.port
    for selecting in (deployment, found["PodDisruptionBudget"]):
        assert selecting["spec"]["selector"]["matchLabels"] == pod["metadata"]["labels"]
    assert (
        found["HorizontalPodAutoscaler"]["spec"]["scaleTargetRef"]["name"] == deployment["metadata"]["name"]
    )


def test_a_pod_has_the_time_and_memory_that_the_defaults_need(monkeypatch):
    pod = manifests()["Deployment"]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
        assert container[probe]["httpGet"]["path"] in OPEN_PATHS
    (drain,) = (
        float(entry["value"]) for entry in container["env"] if entry["name"].endswith("DRAIN_SECONDS")
    )
    assert (
        pod["terminationGracePeriodSeconds"]
        > drain + DEFAULTS.queue_timeout_seconds + DEFAULTS.deadline_seconds
    )
    limits = container["resources"]["limits"]
    assert container["resources"]["requests"] == limits
    megabytes = int(limits["memory"].removesuffix("Gi")) * 1024
    monkeypatch.setattr(cgroup, "memory_mb", lambda: megabytes)
    settings = Settings(workers=int(limits["cpu"]))
    assert settings.worst_memory_mb(settings.limits) <= megabytes
    assert settings.limits.worker_memory_mb > 1024


def test_every_variable_that_a_deployment_sets_is_a_setting():
    files = [ROOT / "Dockerfile", ROOT / "docker-compose.yml", *KUBERNETES.iterdir()]
    names = {name.lower() for file in files for name in re.findall(r"EVALSURE_(\w+)", file.read_text())}
    assert {"host", "api_keys"} <= names <= Settings.model_fields.keys()


def test_the_manual_has_every_setting():
    manual = (ROOT / "docs" / "operations.md").read_text(encoding="utf-8")
    assert not [name for name in Settings.model_fields if f"`{name}`" not in manual]
