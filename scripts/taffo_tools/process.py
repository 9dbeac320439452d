"""Runs a command under a time limit, and says what it used."""
import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

TIME_LIMIT_S = 1800


class Failure(Exception):
    """One line for a table, and `details` for whoever mends it."""

    def __init__(self, summary: str, details: str = "") -> None:
        super().__init__(summary)
        self.details = details


@dataclass(frozen=True)
class Finished:
    stdout: str
    stderr: str
    wall_seconds: float
    # These two include the command's own children.
    cpu_seconds: float
    peak_bytes: int


def _kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


def _telling_line(stderr: str) -> str:
    lines = [line.strip() for line in stderr.splitlines() if line.strip()]
    errors = [line for line in lines if "error" in line or "Assertion" in line]
    return (errors or [line for line in lines if "warning" not in line] or [""])[0][:160]


def run(step: str, command: Command, time_limit_s: float = TIME_LIMIT_S,
        environment: Mapping[str, str] | None = None) -> Finished:
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        try:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err,
                                       env={**os.environ, **(environment or {})},
                                       start_new_session=True)
        except OSError as problem:
            raise Failure(f"{step}: can't start {command[0]}: {problem.strerror}") from None
        timer = threading.Timer(time_limit_s, _kill_group, [process.pid])
        timer.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except KeyboardInterrupt:
            _kill_group(process.pid)
            raise
        finally:
            timer.cancel()
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        stdout, stderr = (stream.read().decode(errors="replace") for stream in (out, err))

    if process.returncode:
        details = f"$ {shlex.join(map(str, command))}\n{stderr[-4000:]}"
        if wall >= time_limit_s:
            raise Failure(f"{step} took over {time_limit_s:g} s", details)
        raise Failure(f"{step} exited {process.returncode}: {_telling_line(stderr)}", details)
    return Finished(stdout, stderr, wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
