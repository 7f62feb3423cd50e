"""Builds the .deb, unpacks it far from its prefix, and uses it as a user would."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["TERCET_BUILD"])
ON_RANKS = [os.environ["TERCET_MPIEXEC"], "-n", "2"]


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", cls.folder)
        [cls.deb] = cls.folder.glob("tercet_*.deb")
        cls.output("dpkg-deb", "--extract", cls.deb, "unpacked")
        cls.prefix = (cls.folder / "unpacked/usr").rename(cls.folder / "moved here")
        cls.tercet = cls.prefix / "bin/tercet"
        cls.output(cls.tercet, "generate", "proteins", "--count", "200", "--out", "p.faa")
        cls.output(cls.tercet, "generate", "reads", "--count", "50", "--proteins", "200", "-o", "r.fna")
        cls.output(cls.tercet, "makedb", "--in", "p.faa", "--db", "p.tdb")
        cls.hits = cls.output(*ON_RANKS, cls.tercet, "blastx", "--db", "p.tdb", "--query", "r.fna")

    @classmethod
    def output(cls, *words):
        done = subprocess.run(words, cwd=cls.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def completions(self, *words):
        script = 'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _tercet; echo "${COMPREPLY[@]}"'
        file = self.prefix / "share/bash-completion/completions/tercet"
        return self.output("bash", "-c", script, file, self.tercet, *words).split()

    def test_the_search_runs_on_ranks(self):
        self.assertRegex(self.hits, r"^read\d+\tprotein\d+\t")

    def test_it_depends_on_its_libraries_and_not_on_cuda(self):
        depends = self.output("dpkg-deb", "--field", self.deb, "Depends")
        self.assertIn("libhwy", depends)
        self.assertNotRegex(depends, "cuda|cublas")

    def test_nothing_refers_to_the_build_folder(self):
        for name in ("bin/tercet", "bin/tercet-glpsol", "lib/libtercet.so", "lib/libtercet_lapack.so"):
            self.assertNotIn(str(BUILD), self.output("readelf", "--dynamic", self.prefix / name))
        for file in (self.prefix / "lib/cmake/tercet").iterdir():
            self.assertNotIn(str(BUILD.parent), file.read_text())

    def test_an_outside_project_links_the_api(self):
        self.output("cmake", "-G", "Ninja", "-S", Path(__file__).parent / "example", "-B", "example",
                    f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DMPI_CXX_COMPILER={os.environ['MPICXX']}")
        self.output("cmake", "--build", "example")
        printed = self.output(*ON_RANKS, "example/example", "p.tdb", "r.fna", "hits.tsv")
        self.assertEqual(printed, "50 queries; y = 1 + 2 t; objective 11\n")
        self.assertEqual((self.folder / "hits.tsv").read_text(), self.hits)

    def test_the_manual_page_has_every_option_and_no_fault(self):
        page = self.prefix / "share/man/man1/tercet.1"
        self.output("mandoc", "-T", "lint", "-W", "error", page)
        text = re.sub(".\b", "", self.output("mandoc", "-T", "ascii", page))
        for command in ("blastx", "qr", "lp"):
            for option in self.completions(command, "--"):
                self.assertIn(option, text)

    def test_completion_offers_commands_options_and_choices(self):
        self.assertEqual(self.completions("bl"), ["blastx", "blastp"])
        self.assertEqual(self.completions("generate", "m"), ["matrix"])
        self.assertEqual(self.completions("generate", "lp", "--ou"), ["--out"])
        self.assertEqual(self.completions("lp", "a.mps", "--parallel", ""), ["auto", "columns", "race"])
        self.assertEqual(self.completions("lp", "--solution", ""), [])  # bash then offers files


if __name__ == "__main__":
    unittest.main()
