"""A TCP proxy on loopback that can cut its clients off."""

import contextlib
import socket
import threading


class Proxy:
    def __init__(self, target_port):
        self._target = ("127.0.0.1", target_port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets = set()
        self._outward, self._back = threading.Event(), threading.Event()
        self.mend()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self, only_answers=False):
        """Holds back all bytes, and tells neither side."""
        self._back.clear()
        if not only_answers:
            self._outward.clear()

    def mend(self, reset=False):
        """What was held back arrives late, unless the connections are reset."""
        if reset:
            self._hang_up(list(self._sockets))
        self._outward.set()
        self._back.set()

    def close(self):
        self._hang_up([self._listener])
        self.mend(reset=True)

    def _hang_up(self, ends):
        for end in ends:
            self._sockets.discard(end)
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with self._listener, contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, client):
        with client, contextlib.suppress(OSError), socket.create_connection(self._target) as server:
            self._sockets |= {client, server}
            back = threading.Thread(target=self._pass, args=[server, client, self._back], daemon=True)
            back.start()
            self._pass(client, server, self._outward)
            back.join()

    def _pass(self, source, sink, gate):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                gate.wait()
                sink.sendall(data)
        gate.wait()
        self._hang_up([source, sink])
