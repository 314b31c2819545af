"""Runs one package's callbacks for the server, a line of JSON each way, until standard input closes."""

import importlib
import importlib.abc
import importlib.util
import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from importlib.machinery import ModuleSpec
from typing import Any

from .callbacks import registered
from .context import Action, Service, ServiceError


class StoredModules(importlib.abc.MetaPathFinder, importlib.abc.SourceLoader):
    """Imports a package's python/ as it was when the package was loaded."""

    def __init__(self, folder: str, files: Mapping[str, str]) -> None:
        self.folder = folder
        self.texts = {f"{folder}/{file}": text for file, text in files.items()}
        self.paths = {
            file.removeprefix("python/")
            .removesuffix(".py")
            .removesuffix("/__init__")
            .replace("/", "."): f"{folder}/{file}"
            for file in files
        }

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if fullname in self.paths:
            return importlib.util.spec_from_loader(fullname, self)
        if any(name.startswith(fullname + ".") for name in self.paths):
            return ModuleSpec(fullname, None, is_package=True)
        return None

    def get_filename(self, fullname: str) -> str:
        return self.paths[fullname]

    def get_data(self, path: str) -> bytes:
        if path not in self.texts:
            raise FileNotFoundError(path)
        return self.texts[path].encode()

    def import_callbacks(self) -> None:
        for name, path in self.paths.items():
            if "interlock.services" in self.texts[path]:
                importlib.import_module(name)

    def describe(self, error: BaseException) -> str:
        """The error, at the last of the package's own lines that it passed through."""
        places = [
            f"{frame.filename}:{frame.lineno}"
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename in self.texts
        ]
        if isinstance(error, SyntaxError):
            places.append(f"{error.filename}:{error.lineno}")
        return f"{places[-1] if places else self.folder}: {type(error).__name__}: {error}"


def run(order: Mapping[str, Any], ask: Callable[[dict[str, Any]], Any]) -> Any:
    name = order["callback"]
    if name is None:
        return sorted(registered)
    if name.startswith("action "):
        return registered[name](Action(order["id"], order["path"], order["input"])) or {}
    service = Service(order, ask)
    registered[name](service)
    return {str(key): str(value) for key, value in service.opaque.items()}


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a callback prints must not pass for an answer.

    def ask(question: dict[str, Any]) -> Any:
        print(json.dumps(question), file=answers, flush=True)
        answer = json.loads(sys.stdin.buffer.readline())
        if "error" in answer:
            raise ServiceError(answer["error"])
        return answer["value"]

    modules = None
    while line := sys.stdin.buffer.readline():
        order = json.loads(line)
        if modules is None:
            modules = StoredModules(order["folder"], order["files"])
            sys.meta_path.insert(0, modules)
        try:
            modules.import_callbacks()
            answer = json.dumps({"value": run(order, ask)})
        except (Exception, SystemExit) as error:
            answer = json.dumps({"error": modules.describe(error)})
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    main()
