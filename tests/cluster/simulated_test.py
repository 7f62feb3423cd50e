"""The engines on 16 of SimGrid's ranks, over four nodes."""

import subprocess
import unittest

from support import AWKWARD, JOBS, InFolder, objective


class Simulated(InFolder):
    def simulate(self, *words: object, code: int = 0) -> subprocess.CompletedProcess[str]:
        return self.call(JOBS / "simulate", "-n", 16, "--ranks-per-node", 4, *words, code=code)

    def test_search_gives_the_bytes_of_one_real_rank(self) -> None:
        search = self.make_search()
        self.simulate(*search, "--out", AWKWARD)
        self.assertGreater(len(self.text(AWKWARD).splitlines()), 400)
        self.assertEqual(self.text(AWKWARD), self.tercet(*search).stdout)

    def test_qr_passes_its_check_and_traces_all_ranks(self) -> None:
        self.simulate("qr", "--random", "400x400", "--check", "--grid", "4x4", "--block-size", 32,
                      "--report", "report", "--trace", "trace")  # fmt: skip
        report = self.json("report")
        self.assertTrue(report["simulated"])
        self.assertEqual(report["settings"]["nodes"], 4)
        self.assertLess(report["result"]["residual_ratio"], 30)
        spans = [event for event in self.json("trace")["traceEvents"] if event["ph"] == "X"]
        for rank in report["ranks"]:
            names = {span["name"] for span in spans if span["pid"] == rank["rank"]}
            self.assertLessEqual({"update", "MPI allreduce"}, names)
            own = sum(stage["seconds"] for stage in rank["main_thread"].values())
            self.assertTrue(0 < own <= report["seconds"] * 1.01)

    def test_dense_lp_reaches_the_optimum_of_one_real_rank(self) -> None:
        self.tercet("generate", "lp", "--dense", "--rows", 100, "--columns", 640, "--out", "d.mps")
        ratio = objective(self.simulate("lp", "d.mps").stdout) / objective(self.tercet("lp", "d.mps").stdout)
        self.assertAlmostEqual(ratio, 1, places=9)

    def test_bad_input_gives_one_message_and_its_exit_code(self) -> None:
        self.assertEqual(self.simulate("qr", "absent.mtx", code=2).stderr.count("absent.mtx"), 1)


if __name__ == "__main__":
    unittest.main()
