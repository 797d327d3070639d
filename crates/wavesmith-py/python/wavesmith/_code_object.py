"""Code objects and their kernels."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._compiler import compiler
from ._errors import Diagnostic, LaunchError, translated
from ._findings import Finding, parse_findings
from ._input import read_path
from ._metadata import Argument, Occupancy
from ._run import Run

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from ._launch import Device


@dataclass(frozen=True)
class Kernel:
    """One kernel. The fields are those of `wavesmith inspect --json`."""

    name: str
    demangled_name: str
    arguments: tuple[Argument, ...] = field(repr=False)
    vgprs: int
    agprs: int
    sgprs: int
    vgpr_spills: int
    sgpr_spills: int
    lds_bytes: int
    scratch_bytes: int
    dynamic_stack: bool = field(repr=False)
    wave_size: int = field(repr=False)
    max_workgroup_size: int = field(repr=False)
    required_workgroup_size: tuple[int, int, int] | None = field(repr=False)
    occupancy: Occupancy | None = field(repr=False)
    needs_hostcall: bool = field(repr=False)
    code_object: CodeObject = field(repr=False)
    backend: Literal["fast", "llvm"] | None = field(default=None, repr=False)
    """Which back end made it, if its build asked for the fast one."""
    fallback_reason: str | None = field(default=None, repr=False)
    """Why LLVM made it in such a build."""

    @property
    def disassembly(self) -> str:
        """The instructions of this kernel alone."""
        return self.code_object._disassemble(self.name)

    def check(self) -> tuple[Finding, ...]:
        """What `wavesmith check` finds in this kernel and in what it calls, without running it."""
        return self.code_object._check(self.name)

    def launch(
        self,
        *arguments: object,
        grid: int | Sequence[int] | None = None,
        block: int | Sequence[int] | None = None,
        global_size: int | Sequence[int] | None = None,
        global_offset: int | Sequence[int] = (),
        dynamic_lds: int = 0,
        instruction_limit: int | None = None,
        stack_size: int | None = None,
        printf_buffer_size: int | None = None,
        output_limit: int | None = None,
        scratch_limit: int | None = None,
        groups_in_flight: int | None = None,
        heap_limit: int | None = None,
        threads: int | None = None,
        echo: bool = True,
        check: bool | str | Iterable[str] = False,
        on_finding: Literal["raise", "warn"] = "raise",
        profile: bool = False,
        views: Literal["strided", "contiguous"] | None = None,
    ) -> Run:
        """Runs the kernel in the emulator. Arrays are changed in place.

        A pointer takes an array, a DLPack tensor, a list of those, or None. A `local` pointer takes `Local(size)`.
        A value takes a number, a NumPy scalar or record, a ctypes structure, a sequence for a vector, or bytes.
        An image takes an array of rows, columns and channels, or an `Image`. A sampler takes a `Sampler`.

        A strided view is passed as it lies in memory. For a kernel that expects contiguous data, `views="contiguous"`
        passes a packed copy and writes the results back.

        Give `grid` in work-groups or `global_size` in work-items. `block` may be left out if the kernel requires
        one size. What the kernel prints is returned and, with `echo`, written to `sys.stdout` too.

        `check` is True for every check, or names some: "waits", "hazards", "races", "uninitialized" and "bounds".
        With `profile`, the result has the costs of each source line.

        Raises `LaunchError` if the launch does not fit the kernel, `KernelFault` if the kernel fails, and
        `CheckError` if a check finds something. With `on_finding="warn"`, findings are warnings instead.
        """
        # NumPy takes longer to import than most kernels take to build.
        from ._arguments import Converter
        from ._images import Images
        from ._launch import Settings, check_names, sizes
        from ._views import Views

        settings = Settings(
            grid=None if grid is None else sizes("grid", grid),
            global_size=None if global_size is None else sizes("global_size", global_size),
            block=[] if block is None else sizes("block", block),
            global_offset=sizes("global_offset", global_offset, limit=2**64),
            dynamic_lds=dynamic_lds,
            instruction_limit=instruction_limit,
            stack_size=stack_size,
            printf_buffer_size=printf_buffer_size,
            output_limit=output_limit,
            scratch_limit=scratch_limit,
            groups_in_flight=groups_in_flight,
            heap_limit=heap_limit,
            threads=threads or 0,
            checks=check_names(check),
            profile=bool(profile),
            echo=echo,
            on_finding=on_finding,
        )
        if (grid is None) == (global_size is None):
            raise LaunchError("give either grid=, in work-groups, or global_size=, in work-items")
        if not settings.block and self.required_workgroup_size is None:
            raise LaunchError("give block=, the work-items in each work-group")
        strided, images = Views(views), Images()
        converter = Converter(strided, images)
        given = converter.convert(self.name, self.demangled_name, self.arguments, arguments)
        doubts = converter.warnings + strided.warnings + images.warnings
        try:
            return self.code_object._device().launch(self.name, given, settings, doubts)
        finally:
            strided.write_back()
            images.write_back()


class CodeObject:
    """The code for one GPU, from `build` or `load`. `bytes(code)` is what a runtime loads.

    Two are equal if their bytes are. The emulator's global variables last from one launch to the next, but a
    copy made by `pickle` or `fork` starts afresh.
    """

    def __init__(self, data: bytes, name: str = "<bytes>", warnings: Sequence[Diagnostic] = ()) -> None:
        self._data = data
        self._name = name
        self._entry: dict[str, Any] | None = None
        self._devices: dict[int, Device] = {}
        self.warnings: tuple[Diagnostic, ...] = tuple(warnings)
        """What the build had to say."""

    @property
    def arch(self) -> str:
        """The target, such as "gfx90a:xnack+"."""
        return str(self._described()["target"])

    @property
    def kernels(self) -> tuple[Kernel, ...]:
        """The kernels that can be launched."""
        return tuple(_kernel(self, it) for it in self._described()["kernels"] if it["kind"] == "normal")

    @property
    def metadata(self) -> dict[str, Any]:
        """The metadata note as it is stored, with keys such as "amdhsa.kernels"."""
        with translated():
            return _native.metadata(self._name, self._data)

    @property
    def disassembly(self) -> str:
        """What `wavesmith disasm` prints."""
        return self._disassemble(None)

    def kernel(self, name: str | None = None) -> Kernel:
        """The kernel with this symbol or name in the source or, given no name, the only kernel.

        Raises `LookupError` if there is none, or more than one.
        """
        with translated():
            symbol = _native.choose_kernel(self._name, self._data, name)
        return next(kernel for kernel in self.kernels if kernel.name == symbol)

    def check(self) -> tuple[Finding, ...]:
        """What `wavesmith check` finds in the machine code, without running it. Correct code gives nothing."""
        return self._check(None)

    def read_variable(self, name: str, dtype: DTypeLike) -> NDArray[Any]:
        """A copy of a global variable in the emulator, as an array of `dtype`."""
        return self._device().read_variable(name, dtype)

    def write_variable(self, name: str, value: object) -> None:
        """Sets a global variable in the emulator from a NumPy array or scalar of its size."""
        self._device().write_variable(name, value)

    def __bytes__(self) -> bytes:
        return self._data

    def __eq__(self, other: object) -> bool:
        return self._data == other._data if isinstance(other, CodeObject) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._data)

    def __reduce__(self) -> tuple[type[CodeObject], tuple[bytes, str, tuple[Diagnostic, ...]]]:
        return CodeObject, (self._data, self._name, self.warnings)

    def __repr__(self) -> str:
        names = ", ".join(_native.short_name(kernel.name) for kernel in self.kernels) or "no kernels"
        return f"<CodeObject for {self.arch}: {names}>"

    def _described(self) -> dict[str, Any]:
        if self._entry is None:
            with translated():
                self._entry = json.loads(_native.report(self._name, self._data))
        return self._entry

    def _disassemble(self, kernel: str | None) -> str:
        with translated():
            return compiler.disassemble(self._name, self._data, kernel)

    def _check(self, kernel: str | None) -> tuple[Finding, ...]:
        with translated():
            return parse_findings(json.loads(compiler.check(self._name, self._data, kernel)))

    def _device(self) -> Device:
        from ._launch import Device

        # The parent's may have been in use by a thread that the child of a fork does not have.
        return self._devices.setdefault(os.getpid(), Device(self._data))


def _kernel(code: CodeObject, described: dict[str, Any]) -> Kernel:
    def known(cls: type[Any], values: dict[str, Any]) -> dict[str, Any]:
        names = {it.name for it in fields(cls)}
        return {name: tuple(it) if isinstance(it, list) else it for name, it in values.items() if name in names}

    values = known(Kernel, described)
    values["arguments"] = tuple(Argument(**known(Argument, it)) for it in values["arguments"])
    values["occupancy"] = values["occupancy"] and Occupancy(**known(Occupancy, values["occupancy"]))
    return Kernel(**values, code_object=code)


def load(
    file: str | os.PathLike[str] | bytes | bytearray | memoryview,
    *,
    arch: str | None = None,
    kernel: str | None = None,
) -> CodeObject:
    """Reads a code object from a path or from bytes.

    The file may also be an offload bundle, or a host program or library. If it holds several code objects, `arch`
    chooses the one that this GPU would load, and `kernel` the one that has this kernel.

    Raises `LoadError` if the file is damaged or that leaves a choice, and `OSError` if it cannot be read.
    """
    [code] = _load(file, arch, kernel, only_one=True)
    return code


def load_all(
    file: str | os.PathLike[str] | bytes | bytearray | memoryview,
    *,
    arch: str | None = None,
    kernel: str | None = None,
) -> list[CodeObject]:
    """Like `load`, but gives every code object that fits."""
    return _load(file, arch, kernel, only_one=False)


def _load(
    file: str | os.PathLike[str] | bytes | bytearray | memoryview,
    arch: str | None,
    kernel: str | None,
    only_one: bool,
) -> list[CodeObject]:
    if isinstance(file, (bytes, bytearray, memoryview)):
        name, data = "<bytes>", bytes(file)
    else:
        name = os.fsencode(file).decode(errors="replace")
        data = read_path(file)
    with translated():
        found = [CodeObject(code, name) for code in _native.extract(name, data, arch, kernel, only_one)]
    # Damage is reported here, and not by whichever property is read first.
    for code in found:
        code._described()
    return found
