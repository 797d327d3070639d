"""AMD's Python bindings, on the library under $ROCM_PATH. The kernels are left in files to be run."""

from pathlib import Path

import pytest
from rocm import comgr
from rocm.bindings import amd_comgr

ISA = "amdgcn-amd-amdhsa--gfx90a"
VERSION = (6, 3, 42134)
SOURCE = """
__device__ int calls = 0;
extern "C" __global__ void scale(float *x) {
  for (int i = 0; i < x[threadIdx.x]; i++) atomicAdd(&calls, 1);
  x[threadIdx.x] = sqrtf(x[threadIdx.x]) * 2;
}
"""

assert amd_comgr.amd_comgr_get_version()[-2:] == (3, 6)

gpus = comgr.get_isa_metadata_all()
assert gpus[ISA]["Features"] == {"sramecc": "any", "xnack": "any"}
assert (gpus[ISA]["TotalNumVGPRs"], gpus[ISA]["ImageSupport"]) == ("512", "1")
assert gpus["amdgcn-amd-amdhsa--gfx942"]["ImageSupport"] == "0"

settings = {"prepend_hiprtc_runtime_header": True, "logging": True}
bitcode, log, _ = comgr.compile_hip_to_bc(SOURCE, ISA, VERSION, **settings)
assert log == "", log
code, _, _ = comgr.compile_bc(bitcode, ISA, logging=True)
Path("from_bitcode.so").write_bytes(code)
assert code[8] == 4, "3.x makes code object version 6"
assert comgr.parse_code_obj_kernel_names(code, len(code)) == ["scale"]
symbols = comgr.parse_code_symbols(code, len(code))
assert (symbols["scale"]["type"], symbols["scale.kd"]["size"], symbols["calls"]["nobits"]) == (
    "FUNC",
    64,
    True,
)
listing = comgr.disassemble_code_obj_function(code, ISA, "scale", append_address_annotation=True)
assert "s_endpgm" in listing, listing
assert "; addr: 0x" in listing, listing

for name, (assembly, _, _) in {
    "from_source_assembly.so": comgr.compile_hip_to_hsa(SOURCE, ISA, VERSION, **settings),
    "from_bitcode_assembly.so": comgr.compile_bc_to_hsa(bitcode, ISA, extra_opts=["-O3"], logging=True),
}.items():
    Path(name).write_bytes(comgr.compile_hsa(assembly, ISA, logging=True)[0])

with pytest.raises(RuntimeError, match=r"source\.hip:1:9: error: use of undeclared identifier 'y'"):
    comgr.compile_hip_to_bc("int x = y;", ISA, VERSION, logging=True)
