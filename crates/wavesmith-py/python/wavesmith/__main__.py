"""`python -m wavesmith` runs the command that came with the package."""

import os
import sys

from ._compiler import compiler
from ._errors import translated

if __name__ == "__main__":
    with translated():
        os.execv(compiler.executable(), ["wavesmith", *sys.argv[1:]])
