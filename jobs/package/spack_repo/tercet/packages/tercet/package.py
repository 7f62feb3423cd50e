"""A recipe for Spack 1.0 or later. It has not been run."""

from pathlib import Path

from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Tercet(CMakePackage, CudaPackage):
    """Protein homology search, QR and linear programming, on threads, MPI ranks and GPUs."""

    git = Path(__file__).resolve().parents[6].as_uri()  # the checkout that holds this file

    version("main", branch="main")

    variant("scalapack", default=True, description="Build the stand-in for pdgeqrf")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("nlohmann-json", type="build")
    depends_on("mpi")
    depends_on("boost@1.74: +iostreams +program_options")
    depends_on("fmt@9")
    depends_on("highway@1.0.3:")
    depends_on("xxhash")
    depends_on("zlib-api")
    depends_on("zstd")
    depends_on("netlib-scalapack", when="+scalapack")
    depends_on("cuda@12:", when="+cuda")

    conflicts("%gcc@:11", msg="tercet needs GCC 12 or later")
    conflicts("cuda_arch=none", when="+cuda", msg="name the GPUs, as in cuda_arch=80,90")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define("TERCET_TESTS", False),
            self.define("CMAKE_UNITY_BUILD", True),
            self.define_from_variant("TERCET_CUDA", "cuda"),
        ]
        if self.spec.satisfies("~scalapack"):
            arguments.append(self.define("SCALAPACK_LIBRARY", False))
        if self.spec.satisfies("+cuda"):
            architectures = self.spec.variants["cuda_arch"].value
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", architectures))
        return arguments
