"""Runs jobs/bench on a folder of tiny inputs. No time is judged."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

BUILD = Path(os.environ["TERCET_BUILD"])
BENCH = Path(__file__).parents[2] / "jobs/bench/run"


class Bench(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.page = self.folder / "page.md"

    def generate(self, name, recipe):
        path = self.folder / "input" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([BUILD / "bin/tercet", "generate", *recipe.split(), "--quiet", "--out", path], check=True)

    def bench(self, path=os.environ["PATH"]):
        words = [sys.executable, "-B", BENCH, "--build", BUILD, "--input", self.folder / "input", "--out", self.page]
        return subprocess.run([*words, "--threads", "2"], env=os.environ | {"PATH": path},
                              capture_output=True, text=True)

    def test_each_engine_gets_checked_rows_within_the_page(self):
        self.generate("db/proteins.faa", "proteins --count 100")
        self.generate("reads.fna", "reads --count 50 --proteins 100")
        self.generate("a|<b>.npy", "matrix --size 40x20")
        self.generate("models/optimal.mps", "lp")
        self.generate("models/infeasible.mps", "lp --status infeasible")
        self.page.write_text("Before\n<!-- results of jobs/bench/run -->old<!-- end of results -->\nAfter\n")
        done = self.bench()
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        page = self.page.read_text()
        self.assertRegex(page, r"(?s)^Before\n<!--.*blastx --sensitive: reads.fna.*LP: models.*-->\nAfter\n$")
        self.assertIn(r"| QR on ranks: a\|\<b\>.npy |", page)
        self.assertIn("QR on threads: a|<b>.npy", ElementTree.parse(self.folder / "page.svg").getroot().itertext())

    def test_an_answer_that_a_peer_contradicts_fails_the_run(self):
        self.generate("model.mps", "lp")
        (self.folder / "clp").write_text("#!/bin/sh\necho Optimal objective 12345\n")
        (self.folder / "clp").chmod(0o755)
        self.assertEqual(self.bench(path=str(self.folder)).returncode, 1)
        self.assertIn("**FAILED**", self.page.read_text())


if __name__ == "__main__":
    unittest.main()
