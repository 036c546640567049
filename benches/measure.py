"""Time and peak memory of a job, taken in a process of its own. Memory is read on Linux only."""

import multiprocessing
import re
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

#: Prepares outside the clock, and returns the job. The job returns the bytes of its output.
Setup = Callable[[], Callable[[], int]]

REPEAT_SECONDS = 2.0
MOST_REPEATS = 7


@dataclass(frozen=True)
class Measurement:
    seconds: float
    """The fastest run."""
    extra_megabytes: float
    """The first run's peak, beyond what was held before it and beyond its output."""


def measure(setup: Setup, timeout: float | None = None) -> Measurement | None:
    """Returns None if the job raises, or if its first run takes longer than `timeout`."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["imblearn", "pandas", "odg"])
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_repeat, args=(setup, sender))
    process.start()
    sender.close()
    try:
        receiver.recv()
        if not receiver.poll(timeout):
            return None
        receiver.recv()
        result: Measurement = receiver.recv()
        return result
    except EOFError:
        return None
    finally:
        process.kill()
        process.join()


def _repeat(setup: Setup, sender: Connection) -> None:
    warnings.simplefilter("ignore")
    job = setup()
    Path("/proc/self/clear_refs").write_text("5")
    before = _bytes("VmRSS")
    sender.send("started")
    try:
        seconds, output = _timed(job)
    except (ValueError, RuntimeError):
        return
    extra = max(0, _bytes("VmHWM") - before - output) / 1e6
    sender.send("finished")
    times = [seconds]
    while sum(times) < REPEAT_SECONDS and len(times) < MOST_REPEATS:
        times.append(_timed(job)[0])
    sender.send(Measurement(min(times), extra))


def _timed(job: Callable[[], int]) -> tuple[float, int]:
    start = time.perf_counter()
    output = job()
    return time.perf_counter() - start, output


def _bytes(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", status)[0])
