"""Many clients of the HTTP API in one thread, so that they leave the processors to the server."""

import json
import select
import socket
from collections.abc import Callable, Generator
from urllib.parse import urlsplit

# Yields a path and a body to post, and is sent the answer's body.
Conversation = Generator[tuple[str, str], bytes, None]


def small_tasks(next_device: Callable[[], str | None], push: bool) -> Conversation:
    """Each locks one device, sets an attribute, perhaps pushes it, and commits."""
    while device := next_device():
        answer = yield "/tasks", '{"attach":true}'
        number = int(answer[6:answer.index(b",")])
        task = f"/tasks/{number}"
        yield f"{task}/regions", f'{{"names":["{device}"]}}'
        yield f"{task}/set", f'{{"region":0,"attribute":"mtu","value":{number}}}'
        if push:
            yield f"{task}/apply", '{"region":0,"function":"push"}'
        answer = yield f"{task}/commit", ""
        if b'"state":"committed"' not in answer:
            raise RuntimeError(json.loads(answer))


class Client:
    def __init__(self, url: str, token: str, conversation: Conversation) -> None:
        self.channel = socket.create_connection((urlsplit(url).hostname, urlsplit(url).port or 80))
        self._headers = f"HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {token}\r\nContent-Length: "
        self._conversation = conversation
        self._post(*next(conversation))

    def _post(self, path: str, body: str) -> None:
        self.channel.sendall(f"POST /api/v1{path} {self._headers}{len(body)}\r\n\r\n{body}".encode())

    def go_on(self) -> bool:
        """Takes an answer, which is small enough to come whole. False when the conversation is over."""
        head, _, body = self.channel.recv(8192).partition(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200") or not body.endswith(b"}"):
            raise RuntimeError(head + body)
        try:
            self._post(*self._conversation.send(body))
        except StopIteration:
            self.channel.close()
            return False
        return True


def run_all(clients: list[Client]) -> None:
    active = {client.channel.fileno(): client for client in clients}
    with select.epoll() as poll:
        for descriptor in active:
            poll.register(descriptor, select.EPOLLIN)
        while active:
            for descriptor, _ in poll.poll():
                if not active[descriptor].go_on():
                    del active[descriptor]
