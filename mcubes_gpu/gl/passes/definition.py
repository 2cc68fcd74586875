"""A pass is a function from an index to outputs. shaders/gl/pass.glsl has its GLSL side."""

from collections.abc import Mapping
from typing import NamedTuple

import moderngl

from mcubes_gpu.gl.glsl import Code, Defines

RUNS = "mc_texels"  # the name of the output that takes `Runs`


class Pass(NamedTuple):
    file: str  # a path under shaders/
    defines: Defines = {}
    appendix: Code | None = None  # a user's code, which the pass calls
    calls: int = 1  # roughly how often each invocation calls the appendix
    has_loops: bool = False  # the appendix contains loops


class Counted(NamedTuple):
    """An extent that only the GPU knows: `array`'s first element * times / per, rounded up.

    Beyond that extent, the contents of an array or a buffer that takes outputs are undefined.
    """

    array: moderngl.Texture
    most: int  # an upper bound on the element
    times: int = 1
    per: int = 1
    is_known: bool = False  # the element has been read back, and equals `most`

    def grouped(self, size: int) -> "Counted":
        """Return the extent that has one invocation for each `size` of these."""
        return self._replace(per=self.per * size)

    @property
    def extent(self) -> int:
        """The largest possible extent."""
        return -(-self.most * self.times // self.per)


Extent = int | Counted | tuple[int, int, int]  # a number of indices, or a box of places


class Offset(NamedTuple):
    array: moderngl.Texture
    first: int


class Scatter(NamedTuple):
    """A destination for uvec4s, each an index into `array` (or NOWHERE) and then a value."""

    array: moderngl.Texture


class Texels(NamedTuple):
    """A destination for two uvec4s: a place in `volume`, and the texel to put there."""

    volume: moderngl.Texture3D


class Tally(NamedTuple):
    """A histogram of outputs, each a bin or NOWHERE. `buffer` gets the counts, up to 2^24."""

    buffer: moderngl.Buffer
    bins: int


class Runs(NamedTuple):
    """Runs of texels. Invocation n along `axis` calls mc_put from `n * length - phase` on."""

    volume: moderngl.Texture3D
    axis: int
    length: int  # texels in a run, at most the device's `longest_run`
    phase: int


# An array or a buffer takes the outputs end to end. A volume takes one at each invocation's place.
Destination = (
    moderngl.Texture
    | moderngl.Texture3D
    | moderngl.Buffer
    | Offset
    | Scatter
    | Texels
    | Tally
    | Runs
)
Outputs = Mapping[str, Destination]


def as_offset(dest: moderngl.Texture | Offset) -> Offset:
    return dest if isinstance(dest, Offset) else Offset(dest, 0)
