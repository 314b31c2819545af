"""Renders the templates of one library."""

import ipaddress
import json
import re
import traceback
from collections import ChainMap
from functools import cached_property
from typing import Any

import jinja2

from . import shell
from .values import BREAK, AskSecret, RenderError, Scope, View

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")
_INLINE = "<template>"


class Renderer:
    def __init__(self, files: dict[str, str]) -> None:
        self._files = files
        self._inline: dict[tuple[str, str], jinja2.Template] = {}
        self._printed: list[str] = []

    def answer(self, order: dict[str, Any], ask_secret: AskSecret) -> dict[str, Any]:
        try:
            return self._render(order, Scope(ask_secret, keep_breaks=order["syntax"] != "lines"))
        except Exception as error:
            return {"error": self._describe(error, order.get("template"))}

    def _render(self, order: dict[str, Any], scope: Scope) -> dict[str, Any]:
        owned: list[list[str]] = []

        def owns(*path: object) -> str:
            owned.append([_checked(str(part), scope) for part in path])
            return ""

        stored = json.loads(order["attributes"])
        name = scope.text("name", order["name"])
        links = [scope.link(link) for link in json.loads(order["links"])]
        device = View(scope, stored, {"name": name, "links": links})
        arguments = View(scope, order["args"] or {}, None)
        template = self._template(order)
        fixed = {"device": device, "args": arguments, "owns": owns}
        usual = {"host": device, "inventory_hostname": name, **template.globals}
        tree = View(scope, {"config": json.loads(order["config"])}, None)
        layers: list[Any] = [fixed, arguments, device, tree, usual]
        variables: Any = ChainMap(*layers)

        # A shared context reads only the variables that the template names, and so only those secrets.
        self._printed = []
        try:
            text = "".join(template.root_render_func(template.new_context(variables, shared=True)))
        except Exception:
            template.environment.handle_exception()  # Raises it again, with the template's line numbers.
        if order["syntax"] == "shell":
            text = shell.assemble(text, self._printed)
        elif order["syntax"] == "lines":
            text = _checked(text, scope)
        return {"text": text, "owns": owned, "peers": sorted(scope.peers_read)}

    def _template(self, order: dict[str, Any]) -> jinja2.Template:
        environment = self._environments[order["syntax"]]
        if "template" in order:
            return environment.get_template(order["template"])
        key = order["source"], order["syntax"]
        if key not in self._inline:
            self._inline[key] = environment.from_string(order["source"])
        return self._inline[key]

    @jinja2.pass_context  # Keeps Jinja2 from calling it at compile time for constants.
    def _slot(self, _: object, value: object) -> str:
        self._printed.append(str(_printable(value)))
        return shell.slot(len(self._printed) - 1)

    @cached_property
    def _environments(self) -> dict[str, jinja2.Environment]:
        environment = jinja2.Environment(
            loader=jinja2.FunctionLoader(self._load),
            undefined=jinja2.StrictUndefined,
            finalize=_printable,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        )
        environment.filters.update(ip_interface=ipaddress.ip_interface, ip_network=ipaddress.ip_network)
        for path, source in sorted(self._files.items()):
            if path.startswith("filter_plugins/") and path.endswith(".py"):
                module: dict[str, Any] = {"__name__": path}
                exec(compile(source, f"templates/{path}", "exec"), module)
                if "FilterModule" in module:
                    environment.filters.update(module["FilterModule"]().filters())
        return {
            "lines": environment,
            "xml": environment.overlay(autoescape=True),
            # ${#name} is shell, so a script has no Jinja2 comments.
            "shell": environment.overlay(finalize=self._slot, comment_start_string="\0#"),
        }

    def _load(self, name: str) -> tuple[str, str, None] | None:
        if name not in self._files:
            return None
        return self._files[name].removeprefix("\ufeff"), f"templates/{name}", None

    @staticmethod
    def _describe(error: Exception, template: str | None) -> str:
        place = f"templates/{template}" if template else "the function's commands"
        for frame in traceback.extract_tb(error.__traceback__):
            if frame.filename.startswith("templates/"):
                place = f"{frame.filename}:{frame.lineno}"
            elif frame.filename in (_INLINE, "<unknown>"):
                place = f"line {frame.lineno} of the function's commands"
        if isinstance(error, jinja2.TemplateNotFound):
            return f"{place}: there is no templates/{error.name}"
        if isinstance(error, jinja2.TemplateError):
            return f"{place}: {error.message}".replace(f"'{View.__module__}.View object' has", "there is")
        cause = "" if isinstance(error, RenderError) else f"{type(error).__name__}: "
        return f"{place}: {cause}{error}"


def _printable(value: object) -> object:
    if value is None:
        raise RenderError("a value that it prints is null")
    return value


def _checked(text: str, scope: Scope) -> str:
    found = _CONTROL.search(text)
    if not found:
        return text
    what = "a line break or tab" if found[0] == BREAK else f"the control character {found[0]!r}"
    source = f"the value of {' or '.join(sorted(scope.broken))}" if scope.broken else "the text"
    raise RenderError(f"{source} holds {what}, which would not stay text on the device")
