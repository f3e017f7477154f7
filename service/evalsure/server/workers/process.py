"""The server's handle on one worker process."""

import asyncio
import contextlib
import os
import pickle
import signal
import socket
import subprocess
import sys
import weakref
from dataclasses import replace

from evalsure.limits import MEGABYTE
from evalsure.server.workers import memory
from evalsure.server.workers.messages import READY, SIZES, Order, Outcome, frame
from evalsure.threads import ONE_BLAS_THREAD

_ALLOCATOR_SETTINGS = {
    # Arrow's own allocator reserves a gigabyte at a time, which would count against the cap.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    # Scratch arrays are reused rather than mapped and faulted in anew; the rest goes back to the system.
    "MALLOC_MMAP_THRESHOLD_": str(32 * MEGABYTE),
    "MALLOC_TRIM_THRESHOLD_": str(128 * MEGABYTE),
    # Threads share what the others have freed, and large blocks are faulted in as huge pages.
    "MALLOC_ARENA_MAX": "1",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}


class WorkerLostError(Exception):
    """The process ended before it had answered."""


class Worker:
    def __init__(self, memory_mb: int) -> None:
        self._channel, theirs = socket.socketpair()
        self._stderr, their_stderr = socket.socketpair()
        with theirs, their_stderr:
            for end in (self._channel, theirs):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MEGABYTE)
            for end in (self._channel, self._stderr, their_stderr):
                end.setblocking(False)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "evalsure.server.workers", str(theirs.fileno()), str(memory_mb)],
                stdin=subprocess.PIPE,
                # What libraries print may quote the data, so it never reaches the log.
                stdout=subprocess.DEVNULL,
                stderr=their_stderr.fileno(),
                pass_fds=[theirs.fileno()],
                env=_environment(),
                # Ctrl-C reaches only the server, which lets running work finish.
                start_new_session=True,
            )
        self.pid = self._process.pid
        self._is_ready = False
        self.close = weakref.finalize(self, _close, self._process, self._channel, self._stderr)

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    @property
    def is_ready(self) -> bool:
        if not self._is_ready:
            with contextlib.suppress(OSError):
                self._is_ready = self._channel.recv(len(READY)) == READY
        return self._is_ready

    def start_error(self) -> str | None:
        """What a worker printed that never got ready, and so has seen no data."""
        return None if self.is_ready else self._last_words()[-500:]

    def kill(self) -> None:
        self._process.kill()

    async def wait_until_ready(self) -> None:
        if not self._is_ready:
            await self._receive(len(READY))
            self._is_ready = True

    async def exchange(self, order: Order, pieces: list[bytes]) -> Outcome:
        self._last_words()
        loop = asyncio.get_running_loop()
        try:
            await loop.sock_sendall(self._channel, frame(order, sum(map(len, pieces))))
            for piece in pieces:
                await loop.sock_sendall(self._channel, piece)
                await asyncio.sleep(0)
        except OSError:
            raise WorkerLostError from None
        head_size, body_size = SIZES.unpack(await self._receive(SIZES.size))
        outcome: Outcome = pickle.loads(await self._receive(head_size))
        body = await self._receive(body_size)
        return replace(outcome, reply=outcome.reply and replace(outcome.reply, body=body))

    async def died_of_memory(self) -> bool:
        """Native code aborts where Python would raise, and says why only on standard error."""
        code = await asyncio.to_thread(self._process.wait)
        return code not in (-signal.SIGKILL, -signal.SIGTERM) and memory.tells_of_memory(self._last_words())

    def _last_words(self) -> str:
        try:
            return self._stderr.recv(MEGABYTE // 4).decode(errors="replace")
        except OSError:
            return ""

    async def _receive(self, size: int) -> bytes:
        pieces = []
        while size:
            try:
                piece = await asyncio.get_running_loop().sock_recv(self._channel, min(size, MEGABYTE))
            except OSError:
                piece = b""
            if not piece:
                raise WorkerLostError
            pieces.append(piece)
            if size := size - len(piece):
                await asyncio.sleep(0)
        # A large join releases the interpreter's lock, so in a thread it leaves the event loop free.
        return b"".join(pieces) if len(pieces) <= 8 else await asyncio.to_thread(b"".join, pieces)


def _environment() -> dict[str, str]:
    inherited = {
        name: value for name, value in os.environ.items() if not name.upper().startswith("EVALSURE_")
    }
    return _ALLOCATOR_SETTINGS | inherited | ONE_BLAS_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)}


def _close(process: "subprocess.Popen[bytes]", *sockets: socket.socket) -> None:
    with process:
        process.kill()
    for end in sockets:
        end.close()
