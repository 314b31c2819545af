"""A workspace with service packages, driven through the real program."""

import contextlib
import http.client
import json
import socket
from pathlib import Path

from interlock.address import Address
from interlock.connection import Connection
from workspace import Workspace

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/services"


class Services(Workspace):
    """Has the examples' model of a router, and pe1 to pe3 unless other devices are given."""

    def __init__(self, path, devices=None):
        super().__init__(path, simulated=devices is None)
        devices = devices or {name: {} for name in ("pe1", "pe2", "pe3")}
        self.add_devices({name: {"device_type": "edge-router", **own} for name, own in devices.items()})
        self.cli("package", "load", EXAMPLES / "packages")

    def package(self, name, body, templates=None, python=None, status=0):
        """Loads a module with that body. Templates are {attributes of <config-template>: content}."""
        self.write(
            f"{name}/src/yang/{name}.yang",
            f"""module {name} {{
            yang-version 1.1; namespace "urn:{name}"; prefix {name}; import tailf-ncs {{ prefix ncs; }}
            {body}
            }}""",
        )
        for index, (attributes, content) in enumerate((templates or {}).items()):
            self.write(
                f"{name}/templates/{name}{index}.xml",
                f'<config-template xmlns="http://tail-f.com/ns/config/1.0" {attributes}>\n{content}'
                "</config-template>",
            )
        if python:
            self.write(f"{name}/python/{name}.py", python)
        return self.cli("package", "load", name, status=status)

    def merge(self, data, *options, status=0, operation="merge"):
        file = self.write("change.txt", data if isinstance(data, str) else json.dumps(data, indent=1))
        return self.json("config", operation, file.name, *options, status=status)

    def configure(self, device, router, status=0):
        config = {"edge-router:router": router}
        return self.merge(
            {"tailf-ncs:devices": {"device": [{"name": device, "config": config}]}}, status=status
        )

    def router(self, device="pe1"):
        return self.sim(device)["config"].get("edge-router:router", {})

    def plan(self, path):
        """Each component's reached states, after "<" if it backtracks."""
        return {
            component["name"]: " ".join(
                ["<"] * component["back_track"]
                + [state["name"] for state in component["states"] if state["status"] == "reached"]
            )
            for component in self.json("service", "plan", path)["components"]
        }

    def call(self, operation, **fields):
        """A change through the API, which is quicker than a command."""
        with contextlib.closing(Connection(Address(str(self.path)), start=True)) as connection:
            return connection.post_as_user(f"/services/{operation}", fields)

    def get(self, path):
        """The text of an answer, from a server that is running."""
        connection = http.client.HTTPConnection("localhost")
        with socket.socket(socket.AF_UNIX) as connection.sock, contextlib.chdir(self.path / ".interlock"):
            connection.sock.connect("server.sock")
            connection.request("GET", "/api/v1" + path)
            return connection.getresponse().read()

    def statuses(self):
        return {service["path"]: service["status"] for service in self.json("service", "list")["services"]}


def on_router(body, device="pe1"):
    return (
        f'<devices xmlns="http://tail-f.com/ns/ncs"><device><name>{device}</name><config>'
        f'<router xmlns="urn:example:edge-router">{body}</router></config></device></devices>'
    )


def service_list(name, body):
    head = f"key name; uses ncs:service-data; ncs:servicepoint {name}; leaf name {{ type string; }}"
    return f"list {name} {{ {head} {body} }}"


def nano_service(name, leaves, states, tree=None, options=""):
    """A module's body. The component type `part` has the {state: statements} between init and ready."""
    return (
        service_list(name, ("" if "plan-location" in options else "uses ncs:nano-plan-data;") + leaves)
        + "identity part { base ncs:plan-component-type; }"
        + "".join(f"identity {state} {{ base ncs:plan-state; }}" for state in states)
        + 'ncs:plan-outline p { ncs:component-type part { ncs:state "ncs:init";'
        + "".join(f"ncs:state {state} {{ {body} }}" for state, body in states.items())
        + 'ncs:state "ncs:ready"; } }'
        + f"ncs:service-behavior-tree {name} {{ ncs:plan-outline-ref p; {options} ncs:selector {{"
        + (tree or component("'it'"))
        + "} }"
    )


def component(name, more=""):
    return f'ncs:create-component "{name}" {{ ncs:component-type-ref part; {more} }}'


def gate(monitor, more=""):
    return f'ncs:pre-condition {{ ncs:monitor "{monitor}" {{ {more} }} }}'


def post_action(name, more=""):
    return f'ncs:post-action-node "$SERVICE" {{ ncs:action-name {name}; {more} }}'
