"""Serves the server's orders, a line of JSON each way, until standard input closes."""

import json
import os
import sys
from typing import Any

from .render import Renderer
from .values import Unusable


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a user's filter prints must not pass for an answer.

    def send(message: dict[str, Any]) -> None:
        print(json.dumps(message), file=answers, flush=True)

    def ask_secret(reference: str) -> str | Unusable:
        send({"secret": reference})
        answer = json.loads(sys.stdin.buffer.readline())
        return Unusable(answer["error"]) if "error" in answer else str(answer["value"])

    renderer = Renderer({})
    while line := sys.stdin.buffer.readline():
        order = json.loads(line)
        if "files" in order:
            renderer = Renderer(order["files"])
        send(renderer.answer(order, ask_secret))


if __name__ == "__main__":
    main()
