"""tinygrad's HIP renderer and compiler, on the library under $ROCM_PATH.

Each kernel is left in a file, and a line gives the options that launch it.
"""

from pathlib import Path

import pytest
from tinygrad import Tensor
from tinygrad.codegen import to_program
from tinygrad.device import CompileError
from tinygrad.helpers import Target
from tinygrad.renderer.cstyle import HIPRenderer
from tinygrad.runtime.support import compiler_amd
from tinygrad.uop.ops import Ops

assert compiler_amd.comgr.__name__.endswith("comgr_3")


def save(name, result, gpu):
    [call] = result.schedule_linear().src
    program = to_program(call.src[0], HIPRenderer(Target("NULL", "HIP", gpu)))
    Path(name).write_bytes(next(part.arg for part in program.src if part.op is Ops.BINARY))
    grid, block = (",".join(map(str, size)) for size in (program.arg.global_size, program.arg.local_size))
    print(f"{name} --grid {grid} --block {block}")


save("softplus.so", (Tensor.empty(64).exp() + 1).log(), "gfx1100")
save("product.so", Tensor.empty(8, 8) @ Tensor.empty(8, 8), "gfx942")

compiler = compiler_amd.HIPCompiler("gfx1100")
assert compiler.compile(".text\ns_endpgm\n").startswith(b"\x7fELF")
with pytest.raises(CompileError):
    compiler.compile("not HIP")
