"""A fixed number of workers behind a bounded queue. A worker that is stopped or lost is replaced."""

import asyncio
from collections import deque
from logging import ERROR, INFO, WARNING
from time import perf_counter

from evalsure.limits import Limits
from evalsure.server.logs import log
from evalsure.server.refusal import RefusalError, busy
from evalsure.server.telemetry import Telemetry
from evalsure.server.workers.memory import out_of_memory
from evalsure.server.workers.messages import Order, Outcome
from evalsure.server.workers.process import Worker, WorkerLostError

_START_SECONDS = 120


class Pool:
    def __init__(self, name: str, size: int, limits: Limits, telemetry: Telemetry) -> None:
        self.name, self.size, self._limits, self._telemetry = name, size, limits, telemetry
        self.waiting = 0
        self._turns = asyncio.Semaphore(size)
        # The last to finish is the next to start: it is warm, while a replacement is still loading.
        self._idle: deque[Worker] = deque()
        self._busy: set[Worker] = set()
        self._dying: list[Worker] = []

    @property
    def running(self) -> int:
        return len(self._busy)

    @property
    def is_full(self) -> bool:
        return self._turns.locked()

    @property
    def has_ready_worker(self) -> bool:
        return not self.is_full and bool(self._idle) and self._idle[-1].is_ready

    def check_room(self) -> None:
        if self.is_full and self.waiting >= self._limits.max_queue_requests:
            raise busy(
                f"Every worker is busy, and the queue is at {self._limits.describe('max_queue_requests')}."
            )

    def replenish(self) -> None:
        """Start the workers that are missing, and clear away the dead."""
        for worker in [worker for worker in self._idle if worker.exit_code is not None]:
            self._idle.remove(worker)
            self._retire(worker, "lost")
        for worker in [worker for worker in self._dying if worker.exit_code is not None]:
            self._dying.remove(worker)
            worker.close()
        while len(self._idle) + len(self._busy) < self.size:
            try:
                self._idle.appendleft(Worker(self._limits.worker_memory_mb))
            except OSError as error:
                log(ERROR, "worker_not_started", reason=error.strerror)
                return
            log(INFO, "worker_started", pool=self.name, pid=self._idle[0].pid)

    def close(self) -> None:
        for worker in (*self._idle, *self._busy, *self._dying):
            worker.close()
        self._idle.clear()

    async def run(self, order: Order, pieces: list[bytes]) -> Outcome:
        """Cancelling this stops the work."""
        await self._wait_for_turn()
        try:
            self.replenish()
            if not self._idle:
                raise busy("No worker could be started.")
            return await self._run_on(self._idle.pop(), order, pieces)
        finally:
            self._turns.release()

    async def _wait_for_turn(self) -> None:
        self.check_room()
        self.waiting += 1
        started = perf_counter()
        try:
            async with asyncio.timeout(self._limits.queue_timeout_seconds):
                await self._turns.acquire()
        except TimeoutError:
            raise busy(
                f"No worker came free within {self._limits.describe('queue_timeout_seconds')}."
            ) from None
        finally:
            self.waiting -= 1
            self._telemetry.queue_wait.observe(perf_counter() - started)

    async def _run_on(self, worker: Worker, order: Order, pieces: list[bytes]) -> Outcome:
        self._busy.add(worker)
        unfit_because = None
        try:
            # Loading doesn't count against the deadline, and a caller that leaves meanwhile doesn't undo it.
            async with asyncio.timeout(_START_SECONDS):
                await worker.wait_until_ready()
            unfit_because = "disconnect"
            async with asyncio.timeout(self._limits.deadline_seconds):
                outcome = await worker.exchange(order, pieces)
            unfit_because = "memory" if outcome.is_spent else None
            return outcome
        except TimeoutError:
            unfit_because = "deadline"
            detail = f"The work ran past {self._limits.describe('deadline_seconds')}. Ask for less at a time."
            raise RefusalError(504, "deadline", detail) from None
        except WorkerLostError:
            unfit_because = "lost"
            if not await worker.died_of_memory():
                raise busy("The worker was lost while it ran this request, and has been replaced.") from None
            unfit_because = "memory"
            return Outcome(out_of_memory(self._limits))
        finally:
            self._busy.remove(worker)
            if unfit_because:
                self._retire(worker, unfit_because)
                self.replenish()
            else:
                self._idle.append(worker)

    def _retire(self, worker: Worker, cause: str) -> None:
        log(
            WARNING if cause == "lost" else INFO,
            "worker_replaced",
            pid=worker.pid,
            cause=cause,
            exit_code=worker.exit_code,
            start_error=worker.start_error(),
        )
        self._telemetry.replacements.labels(cause).inc()
        worker.kill()
        self._dying.append(worker)
