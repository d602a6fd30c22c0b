"""No engine runs here. These keep the manifests in step with the program."""

import json
import re
import shlex
import tomllib

import pytest
import yaml

from api.cli.main import parser_for
from api.server import DEFAULT_PORT
from api.settings import PREFIX
from tests.support.fixtures import sqlite_only
from tests.support.setting_names import settings_in_source
from tests.support.shared import ROOT

DEPLOY = ROOT / "deploy"
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
UNIT = (DEPLOY / "systemd/caseledger.service").read_text()
SERVICES = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
KUBERNETES = {path.name: list(yaml.safe_load_all(path.read_text())) for path in DEPLOY.glob("kubernetes/*")}
PODS = {
    name.removesuffix(".yaml"): documents[0]["spec"]["template"]["spec"]
    for name, documents in KUBERNETES.items()
    if documents[0]["kind"] in {"Deployment", "Job"}
}
COMMON = PODS.pop("pod")
COMMANDS = [
    json.loads(re.search("^CMD (.*)", DOCKERFILE, re.MULTILINE)[1]),
    *(SERVICES[name]["command"] for name in ("migrate", "api", "worker")),
    *(pod["containers"][0]["args"] for pod in PODS.values()),
    *(shlex.split(line)[1:] for line in re.findall("^ExecStart(?:Pre)?=(.*)", UNIT, re.MULTILINE)),
]
EVERYTHING = DOCKERFILE + UNIT + json.dumps([SERVICES, KUBERNETES])


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_command_exists(command):
    assert callable(parser_for(command[:1]).parse_args(command).run)


def test_settings_exist():
    used = set(re.findall(rf"{PREFIX}(\w+)", EVERYTHING))
    assert {"HOME", "DATABASE_URL"} <= used <= settings_in_source()


@sqlite_only
def test_probes_ask_open_routes_on_the_port_that_is_served(api):
    [container] = PODS["api"]["containers"]
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    for kind in ("startup", "liveness", "readiness"):
        probe = container[f"{kind}Probe"]["httpGet"]
        assert (ports[probe["port"]], api.http.get(probe["path"]).status_code) == (DEFAULT_PORT, 200)


def test_home_is_a_volume_of_a_user_that_is_not_root():
    home = re.search(rf"{PREFIX}HOME=(\S+)", DOCKERFILE)[1]
    user = int(re.search(r"^USER (\d+)", DOCKERFILE, re.MULTILINE)[1])
    assert 0 < user == COMMON["securityContext"]["runAsUser"]
    assert {"name": "home", "mountPath": home} in COMMON["containers"][0]["volumeMounts"]
    assert SERVICES["api"]["volumes"] == SERVICES["worker"]["volumes"] == [f"home:{home}"]


def test_kustomization_lists_every_manifest():
    [kustomization] = KUBERNETES["kustomization.yaml"]
    listed = [*kustomization["resources"], kustomization["patches"][0]["path"], "kustomization.yaml"]
    assert sorted(listed) == sorted(KUBERNETES)


def test_build_context_holds_what_the_wheel_needs():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {*wheel["packages"], *wheel.get("force-include", ()), "pyproject.toml", "constraints.txt"}
    assert needed <= set(re.findall("^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
