"""The drop-in libraries beside the installed LAPACK and ScaLAPACK."""

import os
import sys
from collections.abc import Iterator

from harness import Command, Harness, Row, processor_fact, succeeded

SHAPES = ["500x500", "3000x3000", "50000x200", "500000x32"]
# Older releases of OpenBLAS do not know newer processors, and a machine may force a slow kernel.
OPENBLAS_KERNELS = {"avx2": "Haswell", "avx512f": "SkylakeX"}
LARGEST_ERROR = 1e-11


def time_routine(harness: Harness, routine: str, matrix: str, setting: str) -> tuple[float, float]:
    """Seconds and error, with one more variable in the environment."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    environment["OMP_NUM_THREADS"] = str(harness.threads)
    launcher: Command = []
    if routine == "pdgeqrf":
        launcher = ["mpirun", "-n", harness.threads]
        # Open MPI refuses root, and counts cores where we count hardware threads.
        environment |= {"OMP_NUM_THREADS": "1", "OMPI_MCA_rmaps_base_oversubscribe": "1",
                        "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    command = [*launcher, "env", setting, harness.build / "bench/qr_timer", routine, matrix]
    seconds, error = succeeded(harness.run(command, environment=environment)).out.split()
    return float(seconds), float(error)


def fastest_kernel(harness: Harness) -> str:
    flags = processor_fact("flags").split()
    settings = [f"OPENBLAS_CORETYPE={name}" for flag, name in OPENBLAS_KERNELS.items() if flag in flags]
    return min(["OPENBLAS_VERBOSE=0", *settings],  # the first leaves the choice to OpenBLAS
               key=lambda setting: time_routine(harness, "dgeqrf", "1000x1000", setting)[0])


def rows_for(harness: Harness, matrix: str, label: str, kernel: str) -> Iterator[Row]:
    contests = [("threads", "lapack", {"dgeqrf": "dgeqrf", "tuned": "tuned LAPACK"}),
                ("ranks", "scalapack", {"pdgeqrf": "pdgeqrf"})]
    for workers, library, peers in contests:
        # A relative name, because the loader splits this variable at spaces.
        preload = f"LD_PRELOAD=lib/libtercet_{library}.so"
        seconds, error = time_routine(harness, next(iter(peers)), matrix, preload)
        times = {name: time_routine(harness, routine, matrix, kernel)[0] for routine, name in peers.items()}
        peer = min(times, key=lambda name: times[name])
        yield Row(f"QR on {workers}: {label}", seconds, peer, times[peer],
                  f"error {error:.0e}", error <= LARGEST_ERROR)


def compare(harness: Harness) -> Iterator[Row]:
    matrices = {str(path): harness.label(path) for path in harness.files(".npy", ".mtx")}
    if not harness.folder:
        matrices = {shape: shape.replace("x", " x ") for shape in SHAPES}
    if not matrices:
        return
    if not (harness.build / "bench/qr_timer").exists():
        print("bench: no QR, because the build found no LAPACK or no ScaLAPACK", file=sys.stderr)
        return
    (harness.scratch / "lib").symlink_to(harness.build / "lib")
    kernel = fastest_kernel(harness)
    if "CORETYPE" in kernel:
        harness.notes.append(f"OpenBLAS ran with `{kernel}`, its fastest setting here.")
    for matrix, label in matrices.items():
        yield from rows_for(harness, matrix, label, kernel)
