"""The plain values of a launch, which need no NumPy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from ._findings import Finding, parse_findings
from ._profile import Profile, parse_profile


@dataclass(frozen=True)
class Local:
    """So many bytes of LDS, as the argument for an OpenCL `local` pointer."""

    size: int

    def __post_init__(self) -> None:
        if not 0 <= self.size < 2**32:
            raise ValueError(f"{self.size} is no size of local memory")


@dataclass(frozen=True, eq=False)
class Image:
    """An array as an OpenCL image, where its shape and its dtype do not say enough. The names are OpenCL's."""

    array: object
    order: str | None = None
    """Such as "bgra". Otherwise "r", "rg" or "rgba", by the length of the last axis."""
    type: str | None = None
    """Such as "unorm_int8". Otherwise that of the array's numbers, with integers taken as integers."""
    geometry: str | None = None
    """Such as "image2d_t". It is needed only if a typedef hides the parameter's type."""


@dataclass(frozen=True)
class Sampler:
    """The argument for an OpenCL `sampler_t`."""

    normalized: bool = False
    addressing: Literal["none", "clamp", "clamp_to_edge", "repeat", "mirrored_repeat"] = "clamp_to_edge"
    filter: Literal["nearest", "linear"] = "nearest"


@dataclass(frozen=True)
class Run:
    """What a launch did."""

    stdout: str
    """What the kernel's printf calls wrote."""
    stderr: str
    """The messages of failed assertions."""
    instructions: int
    """The instructions executed, each counted once for a wave."""
    warnings: tuple[str, ...]
    findings: tuple[Finding, ...] = ()
    """What the checks found."""
    profile: Profile | None = None
    """What it cost, if that was asked for."""

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> Run:
        # A fault that version 0.1.0 pickled has neither of these.
        findings = parse_findings(fields.get("findings", []))
        profile = parse_profile(*fields["profile"]) if fields.get("profile") else None
        warnings = tuple(fields["warnings"])
        return cls(fields["stdout"], fields["stderr"], fields["instructions"], warnings, findings, profile)


def printed(stdout: bytes, stderr: bytes) -> dict[str, str]:
    """The fields of a run that hold its output."""
    return {"stdout": stdout.decode(errors="replace"), "stderr": stderr.decode(errors="replace")}
