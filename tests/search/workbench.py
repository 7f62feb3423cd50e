"""What the Python tests of this folder share."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

TERCET = os.environ["TERCET"]
Table = list[list[str]]


def needs(program: str):
    return unittest.skipUnless(shutil.which(program), f"{program} is not installed")


def table_of(text: str) -> Table:
    return [line.split("\t") for line in text.splitlines()]


def by_query(table: Table) -> dict[str, Table]:
    groups: dict[str, Table] = {}
    for row in table:
        groups.setdefault(row[0], []).append(row)
    return groups


class Workbench(unittest.TestCase):
    """A fresh folder with proteins p.faa, their database p.tdb, reads r.fna and relatives q.faa."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.tercet("generate proteins --count 200 --out p.faa")
        self.tercet("generate reads --proteins 200 --count 60 --out r.fna")
        self.tercet("generate relatives --proteins 200 --count 12 --out q.faa")
        self.tercet("makedb --in p.faa --db p.tdb")

    def call(self, program: object, arguments: str, code: int = 0) -> str:
        """Returns the standard output, or the standard error of a failure."""
        done = subprocess.run([str(program), *shlex.split(arguments)], cwd=self.folder, timeout=200,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, code, done.stderr)
        return done.stdout if code == 0 else done.stderr

    def tercet(self, arguments: str, code: int = 0) -> str:
        return self.call(TERCET, arguments, code)

    def table(self, arguments: str) -> Table:
        return table_of(self.tercet(arguments))

    def text(self, name: str) -> str:
        return (self.folder / name).read_text()

    def records(self, name: str) -> dict[str, str]:
        entries = (entry.split("\n", 1) for entry in self.text(name).split(">")[1:])
        return {title.split()[0]: letters.replace("\n", "") for title, letters in entries}

    def write(self, name: str, records: dict[str, str]) -> None:
        (self.folder / name).write_text("".join(f">{key}\n{value}\n" for key, value in records.items()))
