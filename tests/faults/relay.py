"""A TCP relay in front of an RTSP server, which makes a sound camera misbehave."""

import random
import socket
import struct
import threading
from contextlib import suppress

RTP_HZ = 90_000


class Relay:
    """`fault` is None, "silent", "reset" or "garbage". A connection that has met a fault is never sound again."""

    def __init__(self, upstream_port):
        self.fault, self.shift_s = None, 0
        self._upstream, self._listener = ("127.0.0.1", upstream_port), socket.create_server(("127.0.0.1", 0))
        self.port, self._closed = self._listener.getsockname()[1], threading.Event()

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=self._listener.accept()[:1], daemon=True).start()

    def _serve(self, client):
        with suppress(OSError), client, socket.create_connection(self._upstream) as camera:
            if not (fault := self.fault):
                threading.Thread(target=self._ask, args=(client, camera), daemon=True).start()
                with camera.makefile("rb") as stream:
                    while (message := self._next(stream)) and not (fault := self.fault):
                        client.sendall(message)
            if fault == "reset":
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                client.shutdown(socket.SHUT_RD)
            noise = random.Random(0)
            while fault in ("silent", "garbage") and not self._closed.wait(0.05):
                if fault == "garbage":
                    client.sendall(noise.randbytes(2000))

    @staticmethod
    def _ask(client, camera):
        with suppress(OSError):
            while request := client.recv(4096):
                camera.sendall(request)

    def _next(self, stream):
        """One RTSP reply, or one interleaved packet with its timestamp shifted."""
        head = stream.read(4)
        if head.startswith(b"$"):
            packet = bytearray(stream.read(int.from_bytes(head[2:])))
            if head[1] == 0:  # RTP, and not RTCP
                packet[4:8] = ((int.from_bytes(packet[4:8]) + RTP_HZ * self.shift_s) % 2**32).to_bytes(4)
            return head + packet
        length = 0
        while line := stream.readline():
            head += line
            if line.lower().startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
            if line == b"\r\n":
                break
        return head + stream.read(length)
