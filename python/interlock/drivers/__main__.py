"""Forks a worker for each connection to a private socket, whose path it prints, until standard input closes.

Forking lets all sessions share one import of Netmiko, while none can crash or block another.
"""

import contextlib
import gc
import importlib
import os
import select
import signal
import socket
import tempfile
import threading
from typing import NoReturn

from .worker import Worker


def _work(connection: socket.socket) -> NoReturn:
    """The worker, and the ssh that it starts, end as soon as the server lets go of the connection."""

    def await_hang_up() -> None:
        watch = select.poll()
        watch.register(connection, select.POLLRDHUP)
        watch.poll()
        os.killpg(0, signal.SIGKILL)

    os.setsid()
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        threading.Thread(target=await_hang_up, daemon=True).start()
        Worker(connection).serve()
    finally:
        os.killpg(0, signal.SIGKILL)
        os._exit(1)


def main() -> None:
    with contextlib.suppress(ImportError):  # Only a worker that needs it should fail for want of it.
        importlib.import_module(".netmiko", __package__)
    gc.freeze()  # A collection would write to every object, and so unshare the workers' memory.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with tempfile.TemporaryDirectory(prefix="interlock-", dir="/tmp") as folder:
        listener = socket.create_server(f"{folder}/socket", family=socket.AF_UNIX, backlog=1024)
        print(listener.getsockname(), flush=True)
        # What a driver prints may be a secret, and nobody reads it.
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        while 0 not in select.select([0, listener], [], [])[0]:
            with listener.accept()[0] as connection:
                if os.fork() == 0:
                    listener.close()
                    _work(connection)


if __name__ == "__main__":
    main()
