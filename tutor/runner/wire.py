"""Messages on a socket. Both ends run with the learner's own rights, so pickle gives neither a new power."""

import pickle
import socket
import struct
from typing import Any

_LENGTH = struct.Struct("!Q")
REQUEST = struct.Struct("!Q")
"""What the parent is sent, with a new worker's descriptors: the libraries to have loaded, as bits."""
NUMBER = struct.Struct("!i")
"""What the parent writes on a lifeline: first the worker's process id, later its exit code."""
FAREWELL = "farewell"
"""Sent ahead of an outcome by a worker that will take no further job."""


def send(channel: socket.socket, message: object) -> None:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    channel.sendall(_LENGTH.pack(len(body)) + body)


def receive(channel: socket.socket) -> Any:
    (length,) = _LENGTH.unpack(read_exactly(channel, _LENGTH.size))
    return pickle.loads(read_exactly(channel, length))


def read_exactly(channel: socket.socket, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        part = channel.recv(min(size - len(data), 2**20))
        if not part:
            raise EOFError
        data += part
    return data
