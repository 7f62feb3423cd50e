"""jobs/slurm and jobs/pbs on a real Slurm, whose qsub stands in for PBS."""

import unittest

from slurm import CAN_BIND, HOST, output_of, running_slurm, wait_for_empty_queue
from support import AWKWARD, JOBS, TERCET, InFolder, main_in_own_network, objective


def setUpModule() -> None:
    unittest.enterModuleContext(running_slurm())


class WithSite(InFolder):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "nodes").write_text(f"{HOST}\n" * 2)
        self.environment.pop("OMPI_MCA_hwloc_base_binding_policy", None)
        self.environment.update(
            TERCET=str(TERCET), TERCET_SITE="site", PBS_NODEFILE=str(self.folder / "nodes")
        )
        self.site("")

    def site(self, more: str) -> None:
        # Slurm's qsub drops PBS_NODEFILE and knows no 'place'.
        (self.folder / "site").write_text(
            "cores_per_node=2 queue=small pbs_directives=()\n"
            f"load_modules() {{ export PBS_NODEFILE={self.folder}/nodes; }}\n{more}\n"
        )


class Scripts(WithSite):
    def script(self, name: str, *words: object) -> str:
        self.site("cores_per_node=64 gpus_per_node=4 account=physics")
        return self.call(JOBS / name, *words, "--dry-run").stdout

    def test_a_rank_for_each_gpu(self) -> None:
        slurm = self.script("slurm/qr", "A.npy", "--nodes", 3)
        for line in ("ntasks=12", "ntasks-per-node=4", "cpus-per-task=16", "gres=gpu:4", "account=physics"):
            self.assertIn(f"#SBATCH --{line}\n", slurm)
        pbs = self.script("pbs/lp", "plan.mps", "--nodes=3")
        self.assertIn("#PBS -l select=3:ncpus=64:mpiprocs=4:ompthreads=16:ngpus=4\n", pbs)

    def test_ranks_spread_over_the_fewest_nodes(self) -> None:
        pbs = self.script("pbs/search", "blastp", "--ranks", 10, "--threads", 8, "--gpus", 0)
        self.assertIn("select=2:ncpus=40:mpiprocs=5:ompthreads=8\n", pbs)

    def test_bad_options_are_refused(self) -> None:
        for options in (["--nodes", "x[$(touch BROKEN)]"], ["--time", "90"], ["--threads", 3],
                        ["--time", "0:01:00"], ["--time-limit", 5], ["--ranks"]):  # fmt: skip
            self.assertIn("submit: ", self.call(JOBS / "slurm/qr", "A", *options, code=2).stderr)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["nodes", "site"])


class Jobs(WithSite):
    def run_job(self, script: str, *words: object) -> str:
        """Returns the log."""
        self.call(JOBS / script, *words, "--job-dir", "job " + AWKWARD)
        wait_for_empty_queue()
        self.assertEqual(list(self.folder.rglob("BROKEN")), [])
        log = self.folder / ("job " + AWKWARD) / "log"
        text = log.read_text()
        log.unlink()
        return text

    @unittest.skipUnless(CAN_BIND, "needs a machine of two cores")
    def test_ranks_are_bound_to_their_own_cores(self) -> None:
        for scheduler in ("slurm", "pbs"):
            log = self.run_job(f"{scheduler}/submit", "info", "--threads", 1)
            self.assertRegex(log, r"rank 0: .* on cores 0,.*\nrank 1: .* on cores 1,")

    def test_each_engine_gives_its_answer_with_awkward_names(self) -> None:
        search = self.make_search()
        self.tercet("generate", "lp", "--out", AWKWARD + ".mps")
        optimum = objective(self.tercet("lp", AWKWARD + ".mps").stdout)
        for scheduler in ("slurm", "pbs"):
            self.run_job(f"{scheduler}/search", *search, "--out", scheduler + AWKWARD)
            self.assertEqual(self.text(scheduler + AWKWARD), self.tercet(*search).stdout)
            log = self.run_job(f"{scheduler}/qr", "--random", "300x200", "--check")
            self.assertRegex(log, r"Residual ratio: 0\.[\s\S]* on 2 x 1 threads")
            log = self.run_job(f"{scheduler}/lp", AWKWARD + ".mps")
            self.assertAlmostEqual(objective(log) / optimum, 1, places=9)

    def test_slurm_takes_no_folder_for_a_pattern(self) -> None:
        for folder in ("50%j", "a\\b%j"):
            self.call(JOBS / "slurm/submit", "info", "--job-dir", folder)
            wait_for_empty_queue()
            self.assertIn("rank 0", self.text(folder + "/log"))

    def stop_early(self, scheduler: str, turns: int) -> None:
        """The job has a second to run, and its first turns use that up before they start."""
        self.site(f"""seconds_to_save=59 most_jobs=3
            launch_{scheduler}() {{
              if [ "$(wc -l <"$job_dir/turns")" -le {turns} ]; then sleep 1; limit=0; else limit=100; fi
              srun --mpi=pmix -n 2 "${{@:1:$#-1}}" $limit
            }}""")

    def test_a_job_that_runs_out_of_time_queues_itself_again(self) -> None:
        search = self.make_search()
        for scheduler in ("slurm", "pbs"):
            self.stop_early(scheduler, turns=1)
            log = self.run_job(f"{scheduler}/search", *search, "--out", scheduler, "--time", "0:01:00")
            self.assertEqual(log.count("goes on from the checkpoint"), 1)
            self.assertEqual(self.text(scheduler), self.tercet(*search).stdout)

    def test_a_run_that_never_ends_gives_up(self) -> None:
        self.stop_early("slurm", turns=9)
        log = self.run_job("slurm/search", *self.make_search(), "--out", "hits", "--time", "0:01:00")
        self.assertEqual(log.count("goes on from the checkpoint"), 2)
        self.assertIn("Not finished after 3 jobs", log)

    def test_a_run_that_is_stopped_early_or_fails_is_not_queued_again(self) -> None:
        self.assertEqual(self.run_job("slurm/qr", "absent.npy").count("absent.npy"), 1)
        self.site("launch_slurm() { echo stopped; return 3; }")
        self.assertEqual(self.run_job("slurm/qr", "A.npy"), "stopped\n")

    def test_a_study_queues_each_run_once_and_collects_it(self) -> None:
        for scheduler in ("slurm", "pbs"):
            study = ["scale", "--dir", scheduler + AWKWARD, "--on", scheduler, "--ranks", "1,2", "--repeats", 1]
            command = ["--", "qr", "--random", "300x300"]
            output_of("scontrol", "update", "PartitionName=small", "State=DOWN")
            for _ in range(2):
                self.assertIn("2 runs are in the queue", self.tercet(*study, *command, code=3).stderr)
            self.assertEqual(len(output_of("squeue", "--noheader").splitlines()), 2)
            output_of("scontrol", "update", "PartitionName=small", "State=UP")
            self.assertEqual(len(self.tercet(*study, "--wait", *command).stdout.splitlines()), 3)
            wait_for_empty_queue()


if __name__ == "__main__":
    main_in_own_network("munged", "slurmctld", "slurmd", "sbatch", "qsub")
