"""What the tests of this folder share."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

JOBS = Path(__file__).resolve().parents[2] / "jobs"
BUILD = Path(os.environ.get("TERCET_BUILD", JOBS.parent / "build"))
TERCET = BUILD / "bin/tercet"
# A name that breaks any script, page or table that does not quote it.
AWKWARD = "a b'c\"d$(touch BROKEN)`touch BROKEN`;<i>&,*"


class InFolder(unittest.TestCase):
    """Each test runs its commands in a fresh folder."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = dict(os.environ, TERCET_SIMULATED=str(BUILD / "lib/libtercet_simulated.so"))

    def call(self, *words: object, code: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
            timeout=200,
        )
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def tercet(self, *words: object, code: int = 0) -> subprocess.CompletedProcess[str]:
        return self.call(TERCET, *words, code=code)

    def text(self, name: str) -> str:
        return (self.folder / name).read_text()

    def json(self, name: str) -> dict:
        return json.loads(self.text(name))

    def make_search(self, reads: int = 400) -> list[str]:
        """Returns a search's arguments, less --out."""
        self.tercet("generate", "proteins", "--count", 400, "--out", "p.faa")
        self.tercet("generate", "reads", "--proteins", 400, "--count", reads, "--out", "r.fna")
        self.tercet("makedb", "--in", "p.faa", "--db", "p.tdb", "--chunk-size", "64K")
        return ["blastx", "--db", "p.tdb", "--query", "r.fna"]


def objective(output: str) -> float:
    return float(output.split("Objective:")[1].split()[0])


def main_in_own_network(*programs: str) -> None:
    """Runs the tests cut off from every network; skips them without root or these programs."""
    if os.environ.get("TERCET_OWN_NETWORK"):
        unittest.main()
    missing = [name for name in ("unshare", "ip", *programs) if not shutil.which(name)]
    if missing or subprocess.run(["unshare", "--net", "true"], check=False).returncode != 0:
        print("Skipped: needs a network namespace, and", *programs)
        sys.exit(77)
    os.environ["TERCET_OWN_NETWORK"] = "1"
    os.execvp("unshare", ["unshare", "--net", sys.executable, "-B", *sys.argv])
