"""What to build, and building it here."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Optional, Union

from . import _native
from ._code_object import CodeObject
from ._compiler import compiler
from ._errors import BuildError, parse_diagnostics
from ._input import read_path

Text = Union[str, bytes]
Backend = Literal["llvm", "fast", "fast-only"]
Files = Sequence[tuple[str, Text]]
Outcome = tuple[Optional[bytes], str, list[str]]
"""A code object unless the build failed, the diagnostics as JSON, and the paths that the request's disk lacked."""

_ENDINGS = {"opencl": "cl", "c++": "cpp", "ir": "ll", "llvm-ir": "ll", "asm": "s", "assembler": "s"}
_FILE_NAME = re.compile(r"[\w ./~+-]+\.(cl|hip|cu|c|cc|cpp|ll|bc|s|S)")


@dataclass(frozen=True)
class Job:
    """One build, for `build_many`. The fields are the parameters of `build`."""

    source: str | bytes | os.PathLike[str] = field(repr=False)
    arch: str = "gfx1100"
    language: str | None = None
    options: str | Sequence[str] = ()
    headers: Mapping[str, str | bytes] | None = field(default=None, repr=False)
    defines: Mapping[str, object] | None = None
    name: str | None = None
    backend: Backend | None = None

    def __post_init__(self) -> None:
        # A job is read long after it is made, by when a loop may have changed the caller's containers.
        object.__setattr__(self, "source", _frozen(self.source))
        if isinstance(self.options, Iterable) and not isinstance(self.options, (str, tuple)):
            object.__setattr__(self, "options", list(self.options))
        for key in "headers", "defines":
            values = getattr(self, key)
            if isinstance(values, Mapping):
                object.__setattr__(self, key, {name: _frozen(value) for name, value in values.items()})


def _frozen(value: object) -> object:
    return bytes(value) if isinstance(value, (bytearray, memoryview)) else value


class Request(NamedTuple):
    """A job in plain values, with its source read."""

    name: str
    source: Text
    is_path: bool
    arch: str
    language: str | None
    options: Sequence[str]
    headers: Files
    disk: Files | None
    """If given, all the files that the build sees in place of the disk."""
    working_dir: str | None

    def encoded(self) -> Request:
        """With every text as bytes, which is what the native module takes."""

        def encode(text: Text) -> bytes:
            return text.encode(errors="surrogateescape") if isinstance(text, str) else text

        headers = [(name, encode(text)) for name, text in self.headers]
        disk = None if self.disk is None else [(path, encode(text)) for path, text in self.disk]
        return self._replace(source=encode(self.source), headers=headers, disk=disk)


class Reader:
    """Makes requests of jobs. Unless `files_may_change`, it reads each file once."""

    def __init__(self, files_may_change: bool = False) -> None:
        self._files_may_change = files_may_change
        self._contents: dict[str, bytes] = {}
        self._targets: dict[str, str] = {}

    def _read(self, path: str) -> bytes:
        if self._files_may_change or path not in self._contents:
            contents = read_path(path)
            # Jobs share one copy for as long as the file stays the same.
            if self._contents.get(path) != contents:
                self._contents[path] = contents
        return self._contents[path]

    def request(self, job: Job, working_dir: str | None = None) -> Request:
        if not isinstance(job, Job):
            raise TypeError(f"expected a wavesmith.Job, not {type(job).__name__}")
        if not isinstance(job.arch, str):
            raise TypeError("arch is the name of one GPU; for several, give build_many a job for each")
        if job.arch not in self._targets:
            self._targets[job.arch] = _native.resolve_target(job.arch)
        flags = _flags(job)
        if isinstance(job.source, os.PathLike):
            if job.name is not None:
                raise ValueError("name= is for a source that is given as text; a file goes by its path")
            name = os.fspath(job.source)
            source: Text = self._read(os.path.join(working_dir or "", name))
        else:
            source = _text("source", job.source)
            if isinstance(source, str) and len(source) < 256 and _FILE_NAME.fullmatch(source):
                raise ValueError(f"a str is the source itself; to build a file, pass pathlib.Path({source!r})")
            is_compiled = isinstance(source, bytes) and _native.is_compiled(source)
            language = job.language or ("bc" if is_compiled else "opencl")
            name = job.name or f"kernel.{_ENDINGS.get(language, language)}"
            if job.language is None and not is_compiled and "." not in name:
                # It comes first, so that the caller's own -x wins.
                flags = ["-x", "cl", *flags]
        headers = [(name, _text(f"the header {name}", text)) for name, text in (job.headers or {}).items()]
        is_path = isinstance(job.source, os.PathLike)
        return Request(name, source, is_path, self._targets[job.arch], job.language, flags, headers, None, working_dir)


def _text(what: str, value: object) -> Text:
    if isinstance(value, (str, bytes)):
        return value
    raise TypeError(f"{what} must be str or bytes, not {type(value).__name__}")


def _flags(job: Job) -> list[str]:
    flags = shlex.split(job.options) if isinstance(job.options, str) else list(map(os.fspath, job.options))
    for name, value in (job.defines or {}).items():
        if value is not None:
            # NumPy's truth values are no `bool`, but are spelled like one.
            is_truth = not isinstance(value, str) and str(value) in ("True", "False")
            flags.append(f"-D{name}={int(bool(value)) if is_truth else value}")
    # The keyword overrides the options, and those override the environment.
    backend = _native.backend_flag(job.backend)
    return [backend, *flags] if job.backend is None else [*flags, backend]


def finish(name: str, outcome: Outcome) -> CodeObject | BuildError:
    data, diagnostics = outcome[0], parse_diagnostics(outcome[1])
    return BuildError(diagnostics) if data is None else CodeObject(data, name, diagnostics)


def build(
    source: str | bytes | os.PathLike[str],
    arch: str = "gfx1100",
    language: str | None = None,
    options: str | Sequence[str] = (),
    headers: Mapping[str, str | bytes] | None = None,
    defines: Mapping[str, object] | None = None,
    name: str | None = None,
    backend: Backend | None = None,
) -> CodeObject:
    """Compiles and links one source into a code object.

    Args:
        source: The text, or a `pathlib.Path` to read it from.
        arch: The GPU, such as "gfx90a:xnack+" or "gfx11-generic". "native" is this machine's.
        language: "opencl", "hip", "c", "c++", "llvm-ir" or "asm". The default follows the ending of the path or
            of `name`, and is otherwise OpenCL C.
        options: Clang's flags, as words or as one line. The default is -O3.
        headers: The text of files that `#include` finds by name.
        defines: Macros. True and False stand for 1 and 0, and None leaves a macro undefined.
        name: What diagnostics call a source that is given as text.
        backend: "llvm", or Wavesmith's own "fast", which has not run on a GPU. "fast-only" fails where that would
            fall back to LLVM. The default is WAVESMITH_BACKEND, or else "llvm".

    Raises:
        BuildError: The build failed. It holds the diagnostics.
        ValueError: The GPU, the language or the back end is unknown.
    """
    request = Reader().request(Job(source, arch, language, options, headers, defines, name, backend))
    built = finish(request.name, compiler.build(request.encoded(), None))
    if isinstance(built, BuildError):
        raise built
    return built
