"""What the three engines' comparisons share: timed processes, and the rows of the table."""

import bz2
import gzip
import lzma
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from io import BufferedIOBase
from pathlib import Path

Command = Sequence[str | Path | int]
OPENERS: dict[str, Callable[[Path], BufferedIOBase]] = {
    ".gz": gzip.GzipFile, ".bz2": bz2.BZ2File, ".xz": lzma.LZMAFile}


class BenchError(Exception):
    """Ends the benchmark with a message."""


@dataclass
class Row:
    job: str
    seconds: float
    peer: str = "none installed"
    peer_seconds: float | None = None
    check: str = ""
    is_right: bool = True

    @property
    def lead(self) -> float | None:
        return self.peer_seconds / self.seconds if self.peer_seconds else None


@dataclass
class Outcome:
    seconds: float
    code: int
    out: str
    error: str


@dataclass
class Harness:
    build: Path
    scratch: Path
    threads: int
    limit: float  # seconds for a linear program
    folder: Path | None  # the user's input; without it, input is generated
    notes: list[str] = field(default_factory=list)  # lines above the table

    @property
    def tercet(self) -> Path:
        return self.build / "bin/tercet"

    def run(self, command: Command, limit: float = 86400,
            environment: Mapping[str, str] | None = None) -> Outcome:
        """The wall time of a whole process, which is stopped after `limit` seconds."""
        start = time.perf_counter()
        with subprocess.Popen([str(word) for word in command], cwd=self.scratch, env=environment,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, text=True, errors="replace") as process:
            # A timeout in communicate() would poll, which blurs short times.
            timer = threading.Timer(limit, process.kill)
            timer.daemon = True
            timer.start()
            out, error = process.communicate()
            seconds = time.perf_counter() - start
            timer.cancel()
        return Outcome(seconds, process.returncode, out, error)

    def best(self, command: Command, limit: float = 86400) -> Outcome:
        """The quickest of three runs, or of fewer once they have taken two seconds; a failure counts first."""
        runs = [self.run(command, limit)]
        while len(runs) < 3 and runs[-1].code == 0 and sum(run.seconds for run in runs) < 2:
            runs.append(self.run(command, limit))
        return min(runs, key=lambda run: (run.code in (0, -signal.SIGKILL), run.seconds))

    def generate(self, name: str, recipe: str) -> Path:
        succeeded(self.run([self.tercet, "generate", *recipe.split(), "--out", name]))
        return self.scratch / name

    def files(self, *kinds: str) -> list[Path]:
        """The user's files that end in one of these, with or without compression."""
        found = self.folder.rglob("*") if self.folder else []
        return sorted(path for path in found if path.is_file() and kind_of(path) in kinds)

    def label(self, path: Path) -> str:
        if not self.folder:
            return path.stem
        return str(path.relative_to(self.folder)) if path != self.folder else path.name

    def unpacked(self, paths: Sequence[Path], name: str) -> Path:
        """One plain file, since the peers do not read every kind of compression."""
        with (self.scratch / name).open("wb") as joined:
            for path in paths:
                with OPENERS[path.suffix](path) if path.suffix in OPENERS else path.open("rb") as part:
                    shutil.copyfileobj(part, joined)
                joined.write(b"\n")
        return self.scratch / name


def kind_of(path: Path) -> str:
    return (path.with_suffix("") if path.suffix in OPENERS else path).suffix.lower()


def succeeded(outcome: Outcome) -> Outcome:
    if outcome.code != 0:
        raise BenchError(f"exit code {outcome.code}: {outcome.error.strip()[-500:]}")
    return outcome


def processor_fact(name: str) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    facts = (line.partition(":")[2].strip() for line in lines if line.startswith(name))
    return next(facts, os.uname().machine)
