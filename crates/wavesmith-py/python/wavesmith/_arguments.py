"""Turns Python's values into bytes and arrays. Whether those fit the kernel is for the native module to say."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import as_array, is_array, pointer_fields
from ._errors import LaunchError
from ._images import Images, native_sampler
from ._memory import Array, Element
from ._metadata import Argument
from ._run import Local
from ._views import Views


class Declared(NamedTuple):
    """An argument of a Triton kernel, with what its code object does not record."""

    name: str
    type_name: str
    value: object


class Given(NamedTuple):
    data: object
    """An `Array`, a `Local`, an image, a sampler, or None for a null pointer."""
    name: str = ""
    is_value: bool = False
    """Whether the kernel gets the array's bytes, and not its address."""
    element: Element | None = None
    """The type of its numbers, if the caller chose one."""
    pointees: list[Element] | None = None
    """For a table of pointers, the types of the numbers that those point to."""
    declared: tuple[str, str] | None = None


@dataclass(frozen=True)
class _Parameter:
    name: str
    described: Argument
    known_type: _native.ParameterType | None
    """From OpenCL's metadata, a C++ symbol or Triton. An `extern "C"` HIP kernel has none of these."""

    @property
    def element(self) -> Element | None:
        """The type of the number, of a vector's elements, or of what a pointer points to."""
        element = self.known_type.element if self.known_type else None
        return Element(*element) if element else None

    @property
    def wanted(self) -> str:
        return self.known_type.name if self.known_type else f"a value of {self.described.size} bytes"

    def converts(self, given: Element | None) -> bool:
        is_one_number = self.element is not None and self.element.size == self.described.size
        return is_one_number and given is not None and self.known_type is not None and self.known_type.converts(given)


class Converter:
    """Converts the arguments of one launch."""

    def __init__(self, views: Views, images: Images) -> None:
        self._views = views
        self._images = images
        self.warnings: list[str] = []

    def convert(self, symbol: str, kernel: str, arguments: Sequence[Argument], values: Sequence[object]) -> list[Given]:
        if len(values) != len(arguments):
            # The launch is refused for their number, whatever they are.
            return [Given(None)] * len(values)
        types = _native.parameter_types(symbol, [it.type_name for it in arguments])
        converted = []
        for index, (argument, known_type, value) in enumerate(zip(arguments, types, values)):
            name, declared = argument.name, None
            if isinstance(value, Declared):
                declared = value.name, value.type_name
                name, known_type, value = value.name, _native.triton_type(value.type_name), value.value
            parameter = _Parameter(f"argument {index}" + (f" ({name})" if name else ""), argument, known_type)
            try:
                converted.append(self._convert(parameter, value)._replace(name=parameter.name, declared=declared))
            except (TypeError, ValueError, OverflowError) as error:
                raise LaunchError(f"{parameter.name} of kernel '{kernel}': {error}") from None
        buffers = [(it.data, it.name) for it in converted if isinstance(it.data, Array) and not it.is_value]
        if overlap := self._images.find_overlap(buffers):
            raise LaunchError(f"kernel '{kernel}': {overlap}")
        return converted

    def _convert(self, parameter: _Parameter, value: object) -> Given:
        kind = parameter.described.kind
        if kind == "dynamic_shared_pointer":
            if not isinstance(value, Local):
                raise TypeError("a local pointer takes wavesmith.Local(size_in_bytes)")
            return Given(value)
        if kind == "global_buffer" and value is not None:
            array = self._buffer(parameter, value)
            pointees = None if array.pointees is None else [it.element for it in array.pointees if it and it.element]
            return Given(array, element=array.element, pointees=pointees)
        if kind == "image":
            return Given(self._images.take(value, parameter.described, parameter.name))
        if kind == "sampler":
            return Given(native_sampler(value))
        # The emulator explains the kinds that it does not have.
        if kind != "by_value":
            return Given(None)
        array = self._value(parameter, value)
        return Given(array, is_value=True, element=array.element)

    def _buffer(self, parameter: _Parameter, value: object) -> Array:
        if isinstance(value, (list, tuple)) and all(it is None or is_array(it) for it in value):
            pointees = tuple(None if it is None else self._buffer(parameter, it) for it in value)
            table = np.array([it.address if it else 0 for it in pointees], np.uint64)
            table.flags.writeable = False
            return Array(table, Element.of(table.dtype), pointees=pointees)
        return self._views.take(as_array(value), parameter.name)

    def _value(self, parameter: _Parameter, value: Any) -> Array:
        element = parameter.element
        # The result of a sum is int64 or float64 whether or not its author meant that.
        if isinstance(value, np.generic) and value.dtype.kind != "b" and parameter.converts(Element.of(value.dtype)):
            value = value.item()
        if isinstance(value, (np.generic, np.ndarray)):
            return _copy_of(Array(np.asarray(value), Element.of(value.dtype)))
        if hasattr(value, "__dlpack__"):
            return _copy_of(as_array(value))
        if isinstance(value, (int, float)):
            return _holding(_number(value, element or self._guess_type(parameter, value)))
        if isinstance(value, (list, tuple)) and element is not None:
            return _holding(b"".join(_number(it.item() if isinstance(it, np.generic) else it, element) for it in value))
        try:
            return _holding(memoryview(value).tobytes(), pointer_fields(type(value)))
        except TypeError:
            advice = "; pass a NumPy value or bytes" if element is None else ""
            raise TypeError(f"it is {parameter.wanted}, not {type(value).__name__}{advice}") from None

    def _guess_type(self, parameter: _Parameter, value: float) -> Element:
        size = parameter.described.size
        if size not in ((2, 4, 8) if isinstance(value, float) else (1, 2, 4, 8)):
            raise TypeError(f"it is {parameter.wanted}, not {type(value).__name__}; pass a NumPy value or bytes")
        if isinstance(value, float) and size == 2:
            self.warnings.append(
                f"{parameter.name} is {parameter.wanted}, which is taken to be a float16 but could be a bfloat16;"
                " pass numpy.float16(value) or ml_dtypes.bfloat16(value)"
            )
        return Element(f"{'float' if isinstance(value, float) else 'int' if value < 0 else 'uint'}{8 * size}", size)


def _copy_of(array: Array) -> Array:
    return Array(np.frombuffer(array.view.tobytes(), array.view.dtype), array.element)


def _holding(value: bytes, pointers: tuple[int, ...] = ()) -> Array:
    return Array(np.frombuffer(value, f"V{max(len(value), 1)}"), pointer_fields=pointers)


def _number(value: object, element: Element) -> bytes:
    is_float = "float" in element.name
    if not isinstance(value, (int, float) if is_float else int):
        raise TypeError(f"it takes {element.name}, not {value!r}")
    if element.name.startswith(("bfloat", "float8_")):
        encoded = _native.encode_small_float(element, value)
    elif "int" in element.name and not np.iinfo(element.name).min <= value <= np.iinfo(element.name).max:
        encoded = None
    else:
        encoded = np.array(value, element.name).tobytes()
    if encoded is None:
        raise OverflowError(f"{value} does not fit in {element.name}")
    return encoded
