"""Docker Compose accepts the file, and it agrees with the nginx configuration. No container is started."""

import json
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_stack_is_replicas_behind_nginx_on_loopback(run):
    services = json.loads(run("docker-compose", "config", "--format", "json", cwd=ROOT))["services"]
    replicas, proxy = services["evalsure"], services["nginx"]
    assert replicas["deploy"]["replicas"] >= 2
    assert "ports" not in replicas
    assert proxy["stop_grace_period"] == replicas["stop_grace_period"]
    assert Path(replicas["build"]["context"], replicas["build"]["dockerfile"]).is_file()

    (port,), (mount,) = proxy["ports"], proxy["volumes"]
    assert (port["host_ip"], port["published"]) == ("127.0.0.1", "8000")
    configuration = Path(mount["source"]).read_text()
    assert f"listen {port['target']};" in configuration
    assert "server evalsure:8000 " in configuration
