"""A connection to a local server that a test can cut."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    def __init__(self, server):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/"
        self._ends = []
        self._lock = threading.Lock()
        self.is_losing = False
        """Whether what is sent vanishes, while the connection still looks alive."""
        self.join(server)
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()
        _close(self._listener)

    def join(self, server):
        self.is_losing = False
        self._port = urlsplit(server.url).port

    def cut(self):
        with self._lock:
            self._port = None
            while self._ends:
                _close(self._ends.pop())

    def _accept(self):
        with suppress(OSError):
            while True:
                self._pass_on(self._listener.accept()[0])

    def _pass_on(self, near):
        with self._lock:
            if self._port is None:
                return _close(near)
            far = socket.create_connection(("127.0.0.1", self._port))
            self._ends += [near, far]
        for ends in (near, far), (far, near):
            threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink):
        with suppress(OSError):
            while chunk := source.recv(2**16):
                if not self.is_losing:
                    sink.sendall(chunk)
        _close(sink)


def _close(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
