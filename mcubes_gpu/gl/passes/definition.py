"""A pass: a function from an index to its outputs, and where those can go.

shaders/gl/pass.glsl has its GLSL side.
"""

from collections.abc import Mapping
from typing import NamedTuple

import moderngl

from mcubes_gpu.gl.glsl import Code, Defines

RUNS = "mc_texels"  # the name of the output that takes `Runs`


class Pass(NamedTuple):
    file: str  # under shaders/
    defines: Defines = {}
    appendix: Code | None = None  # a user's code, which the pass calls
    calls: int = 1  # about how many times, in each invocation
    has_loops: bool = False  # in that code


class Counted(NamedTuple):
    """An extent that only the GPU knows: `array`'s first element * times / per, rounded up.

    Beyond that extent, an array or a buffer that takes the outputs is left holding anything.
    """

    array: moderngl.Texture
    most: int  # that the element can be
    times: int = 1
    per: int = 1
    is_known: bool = False  # to be `most`, as it has been read back

    def grouped(self, size: int) -> "Counted":
        """With one invocation for each so many."""
        return self._replace(per=self.per * size)

    @property
    def extent(self) -> int:
        """The largest that it can be."""
        return -(-self.most * self.times // self.per)


Extent = int | Counted | tuple[int, int, int]  # a number of indices, or a box of places


class Offset(NamedTuple):
    """An array from its element `first` on."""

    array: moderngl.Texture
    first: int


class Scatter(NamedTuple):
    """Each uvec4 of the output is an index into `array`, or NOWHERE, and the value to put there."""

    array: moderngl.Texture


class Texels(NamedTuple):
    """The output is two uvec4: a place in `volume`, and the texel to put there."""

    volume: moderngl.Texture3D


class Tally(NamedTuple):
    """The output is a bin's number, or NOWHERE. `buffer` gets each bin's count, up to 2^24."""

    buffer: moderngl.Buffer
    bins: int


class Runs(NamedTuple):
    """Invocation n along `axis` calls mc_put for the `length` texels from `n * length - phase`."""

    volume: moderngl.Texture3D
    axis: int
    length: int  # at most the device's `longest_run`
    phase: int


# An array or a buffer takes the outputs end to end. A volume takes one at each invocation's place.
Target = (
    moderngl.Texture
    | moderngl.Texture3D
    | moderngl.Buffer
    | Offset
    | Scatter
    | Texels
    | Tally
    | Runs
)
Outputs = Mapping[str, Target]


def as_offset(target: moderngl.Texture | Offset) -> Offset:
    return target if isinstance(target, Offset) else Offset(target, 0)
