"""A file under machines/ in the workspace stands for each virtual machine."""

from pathlib import Path

from interlock.services import Action, Service, action, create


def machine_of(call: Action) -> Path:
    return Path("machines", call.input["data"]["name"])


@action("start-machine")
def start(call: Action) -> dict[str, bool]:
    machine = machine_of(call)
    machine.parent.mkdir(exist_ok=True)
    machine.write_text(call.id)  # Harmless to repeat, as an action must be.
    return {"running": True}


@action("stop-machine")
def stop(call: Action) -> None:
    machine_of(call).unlink(missing_ok=True)


@create("vrouter", state="attached")
def attach(service: Service) -> None:
    port = {"name": f"tap-{service.input['name']}", "description": "virtual router"}
    service.merge_device(service.input["gateway"], {"edge-router:router": {"port": [port]}})
