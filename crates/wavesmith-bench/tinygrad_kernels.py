"""Writes the HIP kernels that tinygrad generates for some layers and operations into the current folder.

Usage: tinygrad_kernels.py GPU SIZE:TYPE... A line for each kernel gives its file, its grid and its work-group.
"""

import sys
from collections.abc import Callable
from pathlib import Path

from tinygrad import Tensor, dtypes
from tinygrad.codegen import to_program
from tinygrad.helpers import Target
from tinygrad.renderer.cstyle import HIPRenderer
from tinygrad.uop.ops import Ops

Operation = Callable[[Tensor, Tensor], Tensor]

# Each takes two square matrices.
OPERATIONS: list[Operation] = [
    lambda a, b: a @ b,
    lambda a, b: (a @ b.T + a).relu(),
    lambda a, b: a.softmax(-1) * b,
    lambda a, b: a.layernorm() + b,
    lambda a, b: (a * b).sum(),
    lambda a, b: (a - b).abs().max(0),
    lambda a, b: a.gelu() * b.sigmoid(),
    lambda a, b: a.tanh() + b.sin(),
    lambda a, b: (a / b).sqrt().log(),
    lambda a, b: (a + b).cumsum(1),
    lambda a, b: (a > b).where(a, b).argmax(1),
    lambda a, b: a.T.pad(((1, 1), (2, 2))).flip(0).contiguous(),
    lambda a, b: a.reshape(1, 4, -1, 16).conv2d(b.flatten()[:288].reshape(8, 4, 3, 3), padding=1),
    lambda a, b: a.reshape(1, 4, -1, 16).max_pool2d(3, stride=2),
    lambda a, b: a[None].scaled_dot_product_attention(b[None], a[None], is_causal=True),
    lambda a, b: (a.cast(dtypes.int32) * 77 + b.cast(dtypes.int32)) % 13,
]


def main(gpu: str, matrices: list[str]) -> None:
    renderer = HIPRenderer(Target("NULL", "HIP", gpu))
    seen: set[str] = set()
    for side, dtype in (matrix.split(":") for matrix in matrices):
        size = int(side)
        for operation in OPERATIONS:
            result = operation(Tensor.empty(size, size, dtype=dtype), Tensor.empty(size, size, dtype=dtype))
            for call in result.schedule_linear().src:
                program = to_program(call.src[0], renderer)
                source = next(part.arg for part in program.src if part.op is Ops.SOURCE)
                if source not in seen:
                    name = f"tinygrad{len(seen)}.hip"
                    seen.add(source)
                    Path(name).write_text(source)
                    print(name, *program.arg.global_size, *program.arg.local_size)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
