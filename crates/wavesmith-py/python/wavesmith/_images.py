"""Passes arrays as images. The kernel gets a packed copy of each, from which the results are written back."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from . import _native
from ._arrays import as_array, is_array
from ._memory import Array
from ._metadata import Argument
from ._run import Image, Sampler


@dataclass(frozen=True)
class NativeImage:
    shape: _native.ImageShape
    address: int
    size: int
    writable: bool


def native_sampler(value: object) -> _native.Sampler:
    if not isinstance(value, Sampler):
        raise TypeError(f"a sampler takes wavesmith.Sampler(), not {type(value).__name__}")
    return _native.Sampler(f"{'normalized' if value.normalized else 'unnormalized'},{value.addressing},{value.filter}")


class Images:
    """The images of one launch."""

    def __init__(self) -> None:
        self._copies: list[Array] = []
        self._written: list[tuple[Array, Array, str]] = []
        self.warnings: list[str] = []

    def take(self, value: object, parameter: Argument, name: str) -> NativeImage:
        image = value if isinstance(value, Image) else Image(value)
        if not is_array(image.array):
            raise TypeError(f"an image takes an array or a DLPack tensor, not {type(image.array).__name__}")
        array = as_array(image.array)
        if array.element is None or array.element.size != array.view.itemsize:
            raise TypeError(f"an image holds real numbers, not {array.view.dtype}")
        stated = ",".join(word for word in (image.order, image.type, image.geometry) if word)
        shape, warning = _native.image_shape(parameter.type_name or "", stated, array.element, array.view.shape)
        if warning:
            self.warnings.append(f"{name}: {warning}, with wavesmith.Image(array, type=...)")
        copy = Array(array.view.copy(order="C"))
        self._copies.append(copy)
        if parameter.access != "read_only" and array.is_writable:
            self._written.append((array, copy, name))
        return NativeImage(shape, copy.address, copy.view.nbytes, array.is_writable)

    def find_overlap(self, buffers: list[tuple[Array, str]]) -> str | None:
        """Writing an image back would undo what the kernel wrote to the same memory in another way."""
        others = [(array, name) for array, name in buffers if array.is_writable]
        for array, _, name in self._written:
            for other, other_name in others:
                if np.shares_memory(array.view, other.view):
                    return f"{name} is an image that the kernel may write, and overlaps {other_name}; copy one of them"
            others.append((array, name))
        return None

    def write_back(self) -> None:
        for array, copy, _ in self._written:
            array.view[...] = copy.view
