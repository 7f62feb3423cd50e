"""One real job on two hosts: network namespaces, each with its own name, joined by a virtual cable."""

import subprocess
from pathlib import Path

from slurm import output_of
from support import TERCET, InFolder, main_in_own_network, objective


class TwoHosts(InFolder):
    def setUp(self) -> None:
        super().setUp()
        # The far host lasts until its shell's input ends.
        far = self.enterContext(
            subprocess.Popen(
                ["unshare", "--net", "--uts", "sh", "-c", "hostname far && echo ready && cat"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        )
        self.assertEqual(far.stdout.readline(), b"ready\n")
        enter = ["nsenter", f"--target={far.pid}", "--net", "--uts"]
        output_of("ip", "link", "add", "cable", "type", "veth", "peer", "name", "cable", "netns", str(far.pid))
        for host, address in (([], "192.0.2.1/24"), (enter, "192.0.2.2/24")):
            output_of(*host, "ip", "address", "add", address, "dev", "cable")
            for device in ("lo", "cable"):
                output_of(*host, "ip", "link", "set", device, "up")
        # mpirun reaches the far host through this, in place of ssh.
        agent = self.folder / "agent"
        agent.write_text(f'#!/bin/sh\nshift\nexec {" ".join(enter)} sh -c "$*"\n')
        agent.chmod(0o755)
        self.environment.update(
            OMPI_MCA_plm_rsh_agent=str(agent),
            OMPI_MCA_btl="self,tcp",
            OMPI_MCA_btl_tcp_if_include="cable",
            OMPI_MCA_oob_tcp_if_include="cable",
            OMPI_MCA_mpi_yield_when_idle="1",
        )

    def on_both(self, *words: object) -> str:
        hosts = "192.0.2.1:1,192.0.2.2:2"
        return self.call("mpirun", "--host", hosts, TERCET, *words, "-p", 1, "--report", "report").stdout

    def test_all_engines_give_their_answers_over_tcp(self) -> None:
        search = self.make_search()
        self.assertEqual(self.on_both(*search), self.tercet(*search).stdout)
        self.tercet("generate", "lp", "--dense", "--rows", 60, "--columns", 300, "--out", "d.mps")
        ratio = objective(self.on_both("lp", "d.mps")) / objective(self.tercet("lp", "d.mps").stdout)
        self.assertAlmostEqual(ratio, 1, places=9)
        self.assertIn("Residual ratio: 0.", self.on_both("qr", "--random", "500x500", "--check"))

        report = self.json("report")
        self.assertEqual(report["settings"]["nodes"], 2)
        self.assertEqual([rank["host"] == "far" for rank in report["ranks"]], [False, True, True])
        cable = next(line for line in Path("/proc/self/net/dev").read_text().splitlines() if "cable" in line)
        self.assertGreater(int(cable.split()[1]), 500 * 500)


if __name__ == "__main__":
    main_in_own_network("nsenter", "mpirun")
