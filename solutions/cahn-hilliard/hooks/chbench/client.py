"""The oracles' protocol, for NumPy arrays."""

import socket
import struct

import numpy as np

_DEFINE, _FORCING, _FLUXES = 1, 3, 4


class PointSet:
    def __init__(self, connection: socket.socket, number: int, points: np.ndarray) -> None:
        """`points` has a row for each."""
        self._connection, self._number, self._count = connection, number, len(points)
        self._ask(_DEFINE, 0.0, 0)
        connection.sendall(points.tobytes())

    def forcing(self, time: float) -> np.ndarray:
        return self._ask(_FORCING, time, self._count)

    def fluxes(self, time: float) -> np.ndarray:
        """Rows: dc/dn and dmu/dn."""
        return self._ask(_FLUXES, time, 2 * self._count).reshape(-1, 2).T

    def _ask(self, operation: int, time: float, size: int) -> np.ndarray:
        self._connection.sendall(struct.pack("<HHId", operation, self._number, self._count, time))
        reply = np.empty(size)
        if size and self._connection.recv_into(reply.data, 0, socket.MSG_WAITALL) < reply.nbytes:
            raise ConnectionError("the oracle refused a request of the peer")
        return reply
