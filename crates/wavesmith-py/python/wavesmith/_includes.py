"""Gathers the files that a job may read, so that it can be built where there are none.

Running the preprocessor for each job would make this machine the slowest part of a cluster. So directives are
followed whatever `#if` surrounds them, once for each source, which finds too many files rather than too few.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ._compiler import compiler
from ._job import Files, Reader, Request, Text

_FOLDER_FLAGS = ("-I", "-iquote", "-isystem", "-cxx-isystem", "-idirafter", "--include-directory", "--embed-dir")
_FILE_FLAGS = ("-include", "-imacros", "--include")
_FLAGS = (*_FOLDER_FLAGS, *_FILE_FLAGS)

_DIRECTIVE = re.compile(
    r"""(?: \# [ \t]* (?:include_next|include|import|embed)\b
          | __has_(?:include_next|include|embed) \s* \(
          | \.(?:include|incbin)\b (?=[ \t]*\\?")
        ) [ \t]* (?: \\?"([^"\n]+?)\\?" | <([^>\n]+)> | ([A-Za-z_/]) )""",
    re.VERBOSE,
)


class _Mentions(NamedTuple):
    names: tuple[str, ...]
    is_computed: bool
    """Whether a macro gives the name of some file."""


class _Found(NamedTuple):
    files: Files
    is_computed: bool


class Gatherer:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._mentions = lru_cache(maxsize=4096)(_mentions)
        self._follow = lru_cache(maxsize=256)(self._follow_anew)

    def seal(self, request: Request) -> Request:
        """The request with all that it needs of the disk."""
        home = os.path.dirname(request.name) if request.is_path else None
        texts = (request.source, *(text for _, text in request.headers))
        files, is_computed = self._follow(texts, home, tuple(_paths_in(request.options)))
        if is_computed:
            exact = compiler.dependencies(request.encoded())
            files = list({**dict(files), **{path: self._reader.read(path) for path in exact}}.items())
        return request._replace(disk=files)

    def _follow_anew(self, texts: tuple[Text, ...], home: str | None, flags: tuple[tuple[str, str], ...]) -> _Found:
        folders = [path for flag, path in flags if flag in _FOLDER_FLAGS]
        files: dict[str, bytes] = {}
        visited = set()
        forced = _Mentions(tuple(path for flag, path in flags if flag in _FILE_FLAGS), False)
        waiting = [(forced, ""), *((self._mentions(text), home) for text in texts)]
        is_computed = False
        while waiting:
            mentions, beside = waiting.pop()
            is_computed |= mentions.is_computed
            # The assembler and `#embed` also look in the working directory.
            places = dict.fromkeys([beside or "", *folders, ""])
            for path in (os.path.join(folder, name) for name in mentions.names for folder in places):
                if path not in files and os.path.isfile(path) and os.access(path, os.R_OK):
                    files[path] = self._reader.read(path)
                    if os.path.normpath(path) not in visited:
                        visited.add(os.path.normpath(path))
                        waiting.append((self._mentions(files[path]), os.path.dirname(path)))
        return _Found(list(files.items()), is_computed)


def _mentions(text: Text) -> _Mentions:
    if isinstance(text, bytes):
        is_wide = text[:2] in (b"\xff\xfe", b"\xfe\xff")
        text = text.decode("utf-16" if is_wide else "utf-8", errors="replace")
    found = _DIRECTIVE.findall(re.sub(r"\0|\\\r?\n", "", text))
    names = dict.fromkeys(quoted or angled for quoted, angled, other in found if not other)
    return _Mentions(tuple(names), any(other for _, _, other in found))


def _paths_in(options: Sequence[str]) -> Iterator[tuple[str, str]]:
    words = (word for word in options if word not in ("-Xclang", "-Xpreprocessor"))
    for word in words:
        if word.startswith(_FLAGS):
            flag = next(flag for flag in _FLAGS if word.startswith(flag))
            yield flag, word[len(flag) :].removeprefix("=") or next(words, "")
