"""A field in GLSL, which is what a scene file, a Shadertoy shader or a formula is parsed into."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mcubes_gpu.fields.parameters import Parameter
from mcubes_gpu.geometry import Bounds
from mcubes_gpu.geometry.grid import DEFAULT_BOUNDS
from mcubes_gpu.gl import Code


@dataclass(frozen=True)
class GlslField:
    """GLSL that defines `float field(vec3 p)`, and what it takes."""

    name: str
    code: Code
    parameters: Mapping[str, Parameter]
    uniforms: Mapping[str, str]  # each parameter's name in the code
    animated: bool
    bounds: Bounds = DEFAULT_BOUNDS
    files: tuple[Path, ...] = ()
    ignored_parameters: Mapping[str, str] = field(default_factory=dict)
    clocks: tuple[str, ...] = ("time",)  # the uniforms that take the time
    is_shadertoy: bool = False
    channels: tuple[str, ...] = ()  # of Shadertoy's that it reads
