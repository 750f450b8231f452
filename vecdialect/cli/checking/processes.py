"""Spreads work over processes, so that a crash costs one task, and leaves none behind."""

import gc
import multiprocessing
import signal
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Generic, NamedTuple, TypeVar, cast

Task = TypeVar("Task")
Answer = TypeVar("Answer")

_STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _Stopped(BaseException):
    """Holds the number of a signal."""


@contextmanager
def unwinding_on_signals() -> Generator[None]:
    """Ctrl-C and its kin still end the process, but only after the `finally` blocks inside have run."""
    fatal = [number for number in _STOPPING if signal.getsignal(number) == signal.SIG_DFL]

    def handle_with(handler: Callable[[int, object], None] | signal.Handlers) -> None:
        for number in fatal:
            signal.signal(number, handler)

    def stop(number: int, _frame: object) -> None:
        handle_with(lambda _number, _frame: None)  # a second signal must not cut the cleaning short
        raise _Stopped(number)

    handle_with(stop)
    try:
        yield
    except _Stopped as stopped:
        handle_with(signal.SIG_DFL)
        signal.raise_signal(stopped.args[0])
        raise
    finally:
        handle_with(signal.SIG_DFL)


def ending(status: int) -> str:
    """How a process ended, given its return code."""
    return (
        f"exited with {status}" if status >= 0 else f"died of signal {-status} ({signal.strsignal(-status)})"
    )


class Crash(NamedTuple):
    ending: str


class _Worker(Generic[Task, Answer]):
    def __init__(self, work: Callable[[Task], Answer], others: Sequence[Connection]) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("fork").Process(
            target=_serve, args=(work, theirs, [self.pipe, *others])
        )
        self.process.start()
        theirs.close()

    def give(self, task: Task) -> None:
        with suppress(OSError):  # it is dead, as `answer` will say
            self.pipe.send(task)

    def answer(self) -> Answer | Crash:
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            return Crash(ending(self.process.exitcode or 0))

    def stop(self) -> None:
        self.process.terminate()
        self.pipe.close()
        self.process.join()


def _serve(work: Callable[[Task], object], pipe: Connection, inherited: Sequence[Connection]) -> None:
    for end in inherited:  # or it would never learn that its parent is gone
        end.close()
    for number in _STOPPING:
        if callable(signal.getsignal(number)):  # Python's handlers would wait for native code to return
            signal.signal(number, signal.SIG_DFL)
    gc.freeze()
    gc.enable()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(work(pipe.recv()))


class Pool(Generic[Task, Answer]):
    """Up to `size` forked processes. Unlike the standard pools, it replaces one that dies, and goes on."""

    def __init__(self, work: Callable[[Task], Answer], size: int) -> None:
        self._work, self._size = work, size
        self._workers: dict[Connection, _Worker[Task, Answer]] = {}

    def answers(self, tasks: list[Task]) -> Iterator[tuple[Task, Answer | Crash]]:
        """As they are ready. Tasks are taken from the end of the list, which may grow meanwhile."""
        running: dict[Connection, Task] = {}
        while tasks or running:
            while tasks and len(running) < self._size:
                worker = (
                    next((w for w in self._workers.values() if w.pipe not in running), None) or self._start()
                )
                running[worker.pipe] = tasks.pop()
                worker.give(running[worker.pipe])
            pipe = cast(Connection, wait(list(running))[0])
            if isinstance(answer := self._workers[pipe].answer(), Crash):
                self._workers.pop(pipe).stop()
            yield running.pop(pipe), answer

    def _start(self) -> _Worker[Task, Answer]:
        worker = _Worker(self._work, list(self._workers))
        self._workers[worker.pipe] = worker
        return worker

    def close(self) -> None:
        for worker in self._workers.values():
            worker.stop()
