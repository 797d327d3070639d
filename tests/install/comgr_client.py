"""Usage: comgr_client.py LIBRARY. Builds HIP through comgr 2's interface, and writes k.hsaco."""

import ctypes
import sys
from ctypes import byref, c_size_t, c_uint64
from pathlib import Path

SOURCE, EXECUTABLE, HIP, SOURCE_TO_EXECUTABLE = 1, 8, 4, 17
library = ctypes.CDLL(sys.argv[1])


def call(name, *arguments):
    status = getattr(library, f"amd_comgr_{name}")(*arguments)
    assert status == 0, f"{name} gave {status}"


def made(name, *arguments):
    handle = c_uint64()
    call(name, *arguments, byref(handle))
    return handle


text = b'extern "C" __attribute__((global)) void k(int *x) { *x = 42; }'
source, info = made("create_data", SOURCE), made("create_action_info")
inputs, outputs = made("create_data_set"), made("create_data_set")
call("set_data", source, c_size_t(len(text)), text)
call("set_data_name", source, b"k.hip")
call("data_set_add", inputs, source)
call("action_info_set_language", info, HIP)
call("action_info_set_isa_name", info, b"amdgcn-amd-amdhsa--gfx1100")
call("do_action", SOURCE_TO_EXECUTABLE, info, inputs, outputs)
code, size = made("action_data_get_data", outputs, EXECUTABLE, c_size_t(0)), c_size_t()
call("get_data", code, byref(size), None)
contents = ctypes.create_string_buffer(size.value)
call("get_data", code, byref(size), contents)
Path("k.hsaco").write_bytes(contents.raw)
