"""Build, inspect and run AMD GPU kernels, with no ROCm and no GPU.

>>> import numpy, wavesmith
>>> code = wavesmith.build("kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }", arch="gfx1100")
>>> x = numpy.arange(4, dtype=numpy.int32)
>>> run = code.kernel("twice").launch(x, grid=1, block=4)
>>> x.tolist()
[0, 2, 4, 6]
"""

from ._addresses import address
from ._code_object import CodeObject, Kernel, load, load_all
from ._errors import (
    BuildError,
    CheckError,
    Diagnostic,
    Error,
    KernelFault,
    LaunchError,
    LoadError,
    VersionMismatchError,
)
from ._findings import Finding, Site, SourceLine, WorkItem
from ._job import Job, build
from ._many import Result, build_many
from ._metadata import Argument, Occupancy
from ._native import VERSION
from ._profile import Costs, InstructionProfile, LineProfile, Profile
from ._run import Image, Local, Run, Sampler
from ._triton import TritonKernel, from_triton

__version__: str = VERSION

__all__ = [
    "Argument",
    "BuildError",
    "CheckError",
    "CodeObject",
    "Costs",
    "Diagnostic",
    "Error",
    "Finding",
    "Image",
    "InstructionProfile",
    "Job",
    "Kernel",
    "KernelFault",
    "LaunchError",
    "LineProfile",
    "LoadError",
    "Local",
    "Occupancy",
    "Profile",
    "Result",
    "Run",
    "Sampler",
    "Site",
    "SourceLine",
    "TritonKernel",
    "VersionMismatchError",
    "WorkItem",
    "address",
    "build",
    "build_many",
    "from_triton",
    "load",
    "load_all",
]

# Tracebacks and pickles then name the public place.
for _name in __all__:
    globals()[_name].__module__ = __name__
