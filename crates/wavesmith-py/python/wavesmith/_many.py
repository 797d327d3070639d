"""Many builds at once."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._code_object import CodeObject
from ._errors import BuildError
from ._job import Job, Reader, finish

if TYPE_CHECKING:
    from ._executors import Place


@dataclass(frozen=True)
class Result:
    """What came of one job."""

    index: int
    """The job's position among the jobs, from 0."""
    job: Job
    _built: CodeObject | BuildError

    @property
    def code(self) -> CodeObject:
        """The code object. Raises the job's `BuildError` if there is none."""
        if isinstance(self._built, BuildError):
            raise self._built
        return self._built

    @property
    def error(self) -> BuildError | None:
        """Why the job failed, or None if it did not."""
        return self._built if isinstance(self._built, BuildError) else None

    def __repr__(self) -> str:
        return f"<Result {self.index}: {'failed' if self.error else repr(self._built)}>"


def build_many(jobs: Iterable[Job], executor: object = None, ordered: bool = True) -> Generator[Result, None, None]:
    """Builds jobs side by side, and yields a `Result` for each. A job that fails does not stop the others.

    Jobs are taken as they are needed, so nothing is built until the results are iterated over, and closing the
    generator abandons the rest.

    Args:
        jobs: What to build.
        executor: By default, a thread for each of this machine's cores. With a Dask `Client`, or an executor of
            `concurrent.futures` that has processes, each job carries the files that it includes.
        ordered: Whether results come in the order of the jobs, or else as they end.

    Raises:
        VersionMismatchError: A worker has another build of Wavesmith.
    """
    from ._executors import choose

    reader = Reader()
    results = _as_they_end(iter(jobs), choose(executor, reader), reader)
    return _in_order(results) if ordered else results


def _as_they_end(jobs: Iterator[Job], place: Place, reader: Reader) -> Generator[Result, None, None]:
    under_way: dict[int, list[tuple[Job, str]]] = {}
    taken = 0
    total = operator.length_hint(jobs)

    def next_chunk() -> list[Job]:
        # Where the number of jobs is known, there are chunks enough for every core.
        share = math.ceil(2 * total / place.window()) or math.inf
        return list(itertools.islice(jobs, int(min(place.chunk_size(), share))))

    with closing(place):
        while True:
            while len(under_way) < place.window() and (chunk := next_chunk()):
                requests = [reader.request(job) for job in chunk]
                place.submit(taken, requests)
                under_way[taken] = [(job, request.name) for job, request in zip(chunk, requests)]
                taken += len(chunk)
            if not under_way:
                return
            first, outcomes = place.wait()
            for index, ((job, name), outcome) in enumerate(zip(under_way.pop(first), outcomes), first):
                yield Result(index, job, finish(name, outcome))


def _in_order(results: Generator[Result, None, None]) -> Generator[Result, None, None]:
    early: dict[int, Result] = {}
    wanted = 0
    with closing(results):
        for result in results:
            early[result.index] = result
            while wanted in early:
                yield early.pop(wanted)
                wanted += 1
