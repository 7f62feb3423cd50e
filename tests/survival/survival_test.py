"""Every command meets every mishap, alone and on two ranks."""

import os
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jobs import BIN, EARLIER, JOBS, Job, Trial, make_inputs


class Survival(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.inputs = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        make_inputs(cls.inputs)

    def each(self, check, jobs=JOBS, rank_counts=(1, 2)):
        """Several run at once, because a launcher spends most of its time waiting."""
        trials = [Trial(job, ranks, self.inputs) for job in jobs for ranks in rank_counts
                  if ranks == 1 or job.computes()]
        with ThreadPoolExecutor(4) as pool:
            for trial, result in [(trial, pool.submit(check, trial)) for trial in trials]:
                with self.subTest(trial.job.command, ranks=trial.ranks):
                    result.result()
                shutil.rmtree(trial.root)

    def test_an_output_that_cannot_be_written_is_found_before_the_input_is_read(self):
        def check(trial):
            if trial.job.inputs and trial.job.computes():
                (trial.folder / trial.job.inputs[0]).write_text("damaged")
            (trial.folder / "locked").mkdir(0o555)
            places = {"absent/out": "No such file", "locked/out": "Permission", "locked": "directory"}
            for flag in trial.job.outputs:
                for place in list(places)[:1 if trial.ranks > 1 else None]:
                    trial.run({flag: place}).must_fail(2, place, places[place])
        self.each(check)

    def test_an_output_that_names_an_input_is_refused(self):
        def check(trial):
            for name in trial.job.inputs:
                os.link(trial.folder / name, trial.folder / f"also-{name}")
            flags = [*trial.job.outputs, *(["--report"] if trial.job.computes() else [])]
            cases = [(flag, name) for flag in flags for name in trial.job.inputs]
            for flag, name in cases[:1 if trial.ranks > 1 else None]:
                trial.run({flag: f"also-{name}"}).must_fail(2, name)
        self.each(check, [job for job in JOBS if job.inputs])

    def test_redirection_does_not_hide_that_an_output_is_an_input(self):
        def check(trial):
            name, flag = trial.job.inputs[0], next(iter(trial.job.outputs))
            trial.run({flag: "-"}, f"exec >>{name}").must_fail(2)
            trial.run({flag: name}, f'exec <{name}; set -- "${{@:1:$#-2*{len(trial.job.outputs)}}}";'
                      f'set -- "${{@/#{name}/-}}" {flag} {name}').must_fail(2, name)
        self.each(check, [job for job in JOBS if job.inputs], [1])

    def test_two_outputs_may_not_name_one_file(self):
        def check(trial):
            first, second = trial.job.outputs
            trial.run({second: "./" + trial.job.outputs[first]}).must_fail(2, trial.job.outputs[first])
        self.each(check, [job for job in JOBS if len(job.outputs) == 2], [1])

    def test_a_full_disk_leaves_all_earlier_outputs_as_they_were(self):
        disk = self.full_disk()

        def check(trial):
            flag, name = list(trial.job.outputs.items())[-1]
            folder = Path(tempfile.mkdtemp(dir=disk))
            os.link(disk / "filler", folder / name)
            trial.run({flag: folder / name}).must_fail(1, str(folder), "cannot write")
            self.assertEqual([path.read_text() for path in folder.iterdir()], [EARLIER])
        self.each(check)

    def full_disk(self):
        """A file system of one page, which only this test sees."""
        place = tempfile.mkdtemp(dir=self.inputs)
        holder = self.enterContext(subprocess.Popen(
            ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=1 none "$0" && echo && cat', place],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        if not holder.stdout.readline():
            self.skipTest("cannot mount a small file system here")
        disk = Path(f"/proc/{holder.pid}/root{place}")
        (disk / "filler").write_text(EARLIER)
        return disk

    def test_a_closed_pipe_fails_the_run(self):
        def check(trial):
            flag = list(trial.job.outputs)[-1]
            trial.run({flag: "-"}, "exec > >(:); wait $!").must_fail(1, "Broken pipe")
        self.each(check, JOBS[1:])

    def test_closed_standard_streams_do_not_spill_into_the_outputs(self):
        def check(trial):
            self.assertEqual(trial.run().codes, [0], trial.story)
            self.assertEqual(trial.run(setup="exec <&- >&- 2>&-").codes, [0], trial.story)
            self.assertFalse(trial.changed, trial.story)
        self.each(check, [job for job in JOBS if job.inputs], [1])

    def test_a_file_that_one_rank_cannot_read_is_named_or_not_needed(self):
        def check(trial):
            trial.run()
            trial.run(setup="[ $rank = 0 ] || cd ..")
            if trial.codes != [0, 0]:
                trial.must_fail(2, "No such file", "on rank 1")
            self.assertFalse(trial.changed, trial.story)
        self.each(check, [job for job in JOBS if job.inputs], [2])

    def test_a_limit_on_memory_fails_the_run_or_suffices(self):
        def limited(trial, mebibytes):
            return trial.run({"--threads": "2"}, f"ulimit -s 8192 -v {mebibytes << 10}")

        idle = Trial(Job("tercet info"), 1, self.inputs)
        least = next(mebibytes for mebibytes in range(16, 1024, 2) if limited(idle, mebibytes).codes == [0])

        def check(trial):
            for more in (2, 4, 8, 16):
                limited(trial, least + more)
                if trial.codes != [0]:
                    trial.must_fail(1)
        self.each(check, [job for job in JOBS if job.computes()], [1])

    def test_memory_that_runs_out_on_one_rank_at_any_stage_ends_the_job(self):
        def check(trial):
            module = BIN.parent / "tests/libfailing_new.so"
            growth = 1.25 if trial.ranks == 1 else 4
            allowed = 0
            while set(trial.run(setup=f"[ $rank != {trial.ranks - 1} ] || "
                                f"export LD_PRELOAD={module} FAIL_AFTER={allowed}").codes) != {0}:
                if trial.launcher_code == 0:
                    trial.must_fail(1, "out of memory")
                else:  # aborted: the launcher may kill a rank before it has removed its drafts
                    self.assertEqual(trial.launcher_code, 1, trial.story)
                    self.assertEqual(len(trial.messages()), 1, trial.story)
                    self.assertTrue(all(name.startswith(".tercet-") for name in trial.changed), trial.story)
                allowed = int(allowed * growth) + 1
        self.each(check, [job for job in JOBS if job.inputs])


if __name__ == "__main__":
    unittest.main()
