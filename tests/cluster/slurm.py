"""A real one-node Slurm, for a test that runs in a network namespace of its own."""

import contextlib
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

HOST = socket.gethostname().split(".")[0]
# Slurm binds by the machine's own core numbers.
CAN_BIND = os.sched_getaffinity(0) == {0, 1} and os.cpu_count() == 2


def wait_until(condition: Callable[[], object], seconds: float = 120) -> None:
    end = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > end:
            raise TimeoutError
        time.sleep(0.1)


def configuration(folder: Path) -> str:
    return f"""
ClusterName=test
SlurmctldHost={HOST}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/{"affinity" if CAN_BIND else "none"}
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
NodeName={HOST} NodeAddr=127.0.0.1 Sockets=1 CoresPerSocket=2 ThreadsPerCore=1 RealMemory=4000
PartitionName=small Nodes=ALL Default=YES State=UP
"""


def output_of(*words: str) -> str:
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.strip()


def wait_for_empty_queue() -> None:
    wait_until(lambda: not output_of("squeue", "--noheader"))


@contextlib.contextmanager
def daemon(*words: object) -> Iterator[None]:
    with subprocess.Popen([str(word) for word in words], stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


@contextlib.contextmanager
def running_slurm() -> Iterator[None]:
    output_of("ip", "link", "set", "lo", "up")
    output_of("ip", "address", "add", "127.0.0.2/8", "dev", "lo")  # or getaddrinfo finds no IPv4
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        (folder / "slurm.conf").write_text(configuration(folder))
        # Keeps Slurm off the machine's control groups.
        (folder / "cgroup.conf").write_text(
            f"CgroupPlugin=cgroup/v1\nCgroupAutomount=no\nCgroupMountpoint={folder}/empty\n"
        )
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(64))
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        stack.enter_context(daemon("munged", "-F", "-f", f"--socket={folder}/munge.socket", *files))
        wait_until((folder / "munge.socket").exists)
        stack.enter_context(daemon("slurmctld", "-D"))
        stack.enter_context(daemon("slurmd", "-D"))
        wait_until(lambda: output_of("sinfo", "--noheader", "--format=%T") == "idle")
        stack.callback(wait_for_empty_queue)
        stack.callback(output_of, "scancel", "--partition=small")
        yield
