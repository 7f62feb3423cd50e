"""Runs that are killed, or told to stop, lose nothing."""

import os
import signal
import subprocess
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from workbench import TERCET, Workbench

SEARCH = "blastx -d p.tdb -q r.fna -p 1 --sensitive"
SAVING = f"{SEARCH} -o hits --checkpoint saves --checkpoint-interval 0.01"


def ranks_of(launcher: int) -> list[int]:
    """The programs that a launcher has started, perhaps through a process of its own."""
    children = [int(word) for task in Path(f"/proc/{launcher}/task").iterdir()
                for word in (task / "children").read_text().split()]
    return [rank for child in children for rank in ranks_of(child)] or [launcher]


class Killed(Workbench):
    def start(self, arguments: str, ranks: int = 0) -> subprocess.Popen[bytes]:
        launcher = [os.environ["MPIEXEC"], "-n", str(ranks)] if ranks else []
        return self.enterContext(subprocess.Popen(
            [*launcher, TERCET, *arguments.split()], cwd=self.folder, stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))

    def wait_for(self, run: subprocess.Popen[bytes], happened: Callable[[], bool]) -> None:
        while not happened():
            self.assertIsNone(run.poll())
            time.sleep(0.001)

    def manifest(self) -> bytes:
        path = self.folder / "saves/tercet-checkpoint"
        return path.read_bytes() if path.exists() else b""

    def test_a_search_resumes_after_any_signal_to_one_rank(self) -> None:
        self.tercet("generate reads --proteins 200 --count 30000 --out r.fna")
        for ranks, sign in ((2, signal.SIGKILL), (0, signal.SIGUSR1), (0, signal.SIGKILL), (3, signal.SIGUSR1)):
            before = self.manifest()
            run = self.start(SAVING, ranks)
            self.wait_for(run, lambda before=before: self.manifest() != before)
            os.kill(ranks_of(run.pid)[-1], sign)
            self.assertIn(run.wait(), [3] if sign == signal.SIGUSR1 else range(-255, 256))
            self.assertFalse((self.folder / "hits").exists())
        self.tercet(f"{SEARCH} -o hits --checkpoint saves --report report")
        self.assertIn('"resumed": true', self.text("report"))
        self.assertTrue(self.text("hits") == self.tercet(SEARCH))

    def test_a_killed_makedb_leaves_the_old_database(self) -> None:
        before = self.tercet(SEARCH)
        run = self.start("makedb --in - --db p.tdb --chunk-size 10K")
        run.stdin.write(self.text("p.faa").encode() * 10)
        run.stdin.flush()
        self.wait_for(run, lambda: any(draft.stat().st_size for draft in self.folder.glob(".tercet-*")))
        run.kill()
        run.wait()
        self.assertEqual(self.tercet(SEARCH), before)
        (draft,) = self.folder.glob(".tercet-*")
        self.assertIn("not a tercet database", self.tercet(f"blastx -d {draft} -q r.fna", code=2))


if __name__ == "__main__":
    unittest.main()
