"""A small job for each command, and a way to run one in a folder of its own, alone or on ranks."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

BIN = Path(os.environ["TERCET_BUILD"]) / "bin"
EARLIER = "an earlier result\n"

INPUTS = [
    "generate proteins --count 2000 --out p.faa",
    "generate reads --count 2000 --proteins 2000 --out r.fna",
    "generate relatives --count 50 --proteins 2000 --out q.faa",
    "makedb --in p.faa --db p.tdb --chunk-size 400K",
    "generate matrix --size 600x300 --out A.npy",
    "generate matrix --size 60x5 --out A.mtx",
    "generate matrix --size 60x1 --out b.csv",
    "generate lp --rows 300 --columns 600 --out m.mps",
    *(f"qr --random {n}00x{n}00 --report {n}.json" for n in (1, 2, 3)),
]


@dataclass
class Job:
    command: str
    inputs: list = field(default_factory=list)
    outputs: dict = field(default_factory=dict)  # flag: file

    def computes(self):
        """Whether it runs on ranks, and takes --threads and --report."""
        return not self.command.startswith(("tercet-glpsol", "tercet model"))

    def words(self, paths):
        program, *words = self.command.split()
        for flag, path in (self.outputs | paths).items():
            words += [flag, path]
        return [BIN / program, *words]


JOBS = [
    Job("tercet makedb --in p.faa", ["p.faa"], {"--db": "new.tdb"}),
    Job("tercet blastx --db p.tdb --query r.fna", ["r.fna", "p.tdb"], {"--out": "hits.tsv", "--un": "un.fna"}),
    Job("tercet blastp --db p.faa --query q.faa", ["q.faa", "p.faa"], {"--out": "hits.tsv"}),
    Job("tercet qr A.npy", ["A.npy"], {"--r": "R.npy", "--q": "Q.npy"}),
    Job("tercet qr A.mtx", ["A.mtx"], {"--r": "R.mtx", "--q": "Q.csv"}),
    Job("tercet lstsq A.mtx b.csv", ["A.mtx", "b.csv"], {"--out": "x.mtx"}),
    Job("tercet lp m.mps", ["m.mps"], {"--solution": "m.txt", "--write-basis": "new.bas"}),
    Job("tercet model fit 1.json 2.json 3.json", ["1.json", "2.json", "3.json"], {"--out": "model.json"}),
    Job("tercet generate reads --count 100", [], {"--out": "new.fna"}),
    Job("tercet generate matrix --size 9x9", [], {"--out": "new.npy"}),
    Job("tercet generate lp", [], {"--out": "new.mps"}),
    Job("tercet info", [], {"--report": "report.json"}),
    Job("tercet info --quiet", [], {"--trace": "trace.json"}),
    Job("tercet-glpsol m.mps", ["m.mps"], {"--output": "m.txt", "--write": "m.raw"}),
]

# Each rank runs $SETUP, then the program, and leaves its exit code behind.
RANK_SCRIPT = """rank=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}}
(eval "$SETUP"; exec "$@"); echo $? >"$TMPDIR/code$rank"
"""
# Root would be allowed to write anywhere.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.getuid() == 0 else []


def make_inputs(folder):
    for command in INPUTS:
        subprocess.run([BIN / "tercet", *command.split()], cwd=folder, check=True, capture_output=True)


class Trial:
    """The job's inputs, and an earlier file in the place of each output."""

    def __init__(self, job, ranks, inputs):
        self.job, self.ranks = job, ranks
        self.root = Path(tempfile.mkdtemp(dir=inputs))
        self.folder = self.root / "work"
        self.folder.mkdir()
        for name in job.inputs:
            shutil.copy(inputs / name, self.folder)
        for name in job.outputs.values():
            (self.folder / name).write_text(EARLIER)

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def run(self, paths=None, setup=""):
        """Sets `codes`, `error`, and `changed`: the files that are not as they were."""
        for stale in self.root.glob("code*"):
            stale.unlink()
        launcher = [os.environ["TERCET_MPIEXEC"], "-n", str(self.ranks)] if self.ranks > 1 else []
        words = [*launcher, *AS_A_USER, "bash", "-c", RANK_SCRIPT, "rank", *self.job.words(paths or {})]
        before = self.files()
        done = subprocess.run(
            ["timeout", "60", *words], cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True,
            env=os.environ | {"SETUP": setup, "TMPDIR": str(self.root)})
        self.launcher_code = done.returncode
        self.codes = [int(path.read_text() or -1) for path in self.root.glob("code*")]
        self.error = done.stderr.decode(errors="replace")
        self.changed = sorted({name for name, _ in before.items() ^ self.files().items()})
        self.story = f"{words[-len(self.job.words(paths or {})):]} {setup} on {self.ranks}: " \
                     f"{self.codes}, changed {self.changed}\n{self.error}"
        return self

    def messages(self):
        return [line for line in self.error.splitlines() if line.startswith(("tercet:", "tercet-glpsol:"))]

    def must_fail(self, code, *causes):
        """One message, the same code on every rank, and every file as it was."""
        assert self.codes == [code] * self.ranks, self.story
        assert len(self.messages()) == 1, self.story
        assert all(cause in self.messages()[0] for cause in causes), self.story
        assert not self.changed, self.story
