"""Opening a context with no window, and describing its capabilities."""

import contextlib
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import moderngl

from mcubes_gpu.core import Error, InputError
from mcubes_gpu.gl.forking import check_not_forked
from mcubes_gpu.gl.loader import YieldingLoader
from mcubes_gpu.gl.triton import load_triton_first

_OLDEST_VERSION, _COMPUTE_VERSION = 410, 430
ARRAY_WIDTH = 1 << 14  # as in shaders/gl/array.glsl; every OpenGL 4.1 device allows it
GPU_VARIABLE = "MCUBES_GPU"
MAX_GPUS = 16
_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swrast", "swiftshader", "basic render", "software")
_ADVICE = (
    "Install or update the GPU's driver. Without a GPU, Mesa's software renderer will do "
    "(Debian and Ubuntu: apt install libegl1 libgl1 libgl1-mesa-dri)."
)


@dataclass(frozen=True)
class Capabilities:
    renderer: str
    version: str
    texture_side: int
    texture_3d_side: int
    has_compute: bool  # implies the rest of OpenGL 4.3
    extensions: frozenset[str] = frozenset()

    @classmethod
    def of(cls, ctx: moderngl.Context) -> "Capabilities":
        info = ctx.info
        if ctx.version_code < _OLDEST_VERSION:
            found = f"{ctx.version_code // 100}.{ctx.version_code // 10 % 10}"
            raise Error(
                f"Found OpenGL {found} on {info['GL_RENDERER']}, but 4.1 is needed. {_ADVICE}"
            )
        return cls(
            renderer=info["GL_RENDERER"],
            version=info["GL_VERSION"],
            texture_side=info["GL_MAX_TEXTURE_SIZE"],
            texture_3d_side=info["GL_MAX_3D_TEXTURE_SIZE"],
            has_compute=ctx.version_code >= _COMPUTE_VERSION,
            extensions=frozenset(ctx.extensions),
        )

    @property
    def atomics(self) -> bool:
        return self.has_compute

    @property
    def glsl_version(self) -> int:
        return _COMPUTE_VERSION if self.has_compute else _OLDEST_VERSION

    @property
    def scatter_length(self) -> int:
        """The longest array that a pass can scatter into. OpenGL 4.1 needs one row spare."""
        return (min(self.texture_side, 1 << 16) - 1) * ARRAY_WIDTH

    @property
    def software(self) -> bool:
        return any(name in self.renderer.lower() for name in _SOFTWARE_RENDERERS)


def in_use(given: Any, kind: type) -> bool:
    """Return whether `given` is an unreleased moderngl object of that kind."""
    return isinstance(given, kind) and not isinstance(given.mglo, moderngl.InvalidObject)  # type: ignore[attr-defined]


def versions_to_try() -> tuple[int, ...]:
    """Return OpenGL versions, newest first, as some drivers give no more than is asked for.

    macOS gives 4.1 whatever is asked, and moderngl then drops the context without freeing it.
    """
    return (_OLDEST_VERSION,) if sys.platform == "darwin" else (_COMPUTE_VERSION, _OLDEST_VERSION)


def open_headless(gpu: int | None = None) -> moderngl.Context:
    """Make a new context current on this thread, on `gpu` or else on the first that works."""
    check_not_forked()
    load_triton_first()
    if gpu is None and (chosen := os.environ.get(GPU_VARIABLE)):
        if not chosen.isdecimal():
            raise InputError(f"{GPU_VARIABLE} must be a GPU's number, such as 0, not {chosen!r}.")
        gpu = int(chosen)
    if sys.platform != "linux":
        if gpu:
            raise InputError("A GPU can be chosen by number only on Linux.")
        return _open()
    if gpu is not None:
        try:
            return _open(backend="egl", device_index=gpu)
        except Error as error:
            raise Error(f"GPU {gpu} cannot be used. {error}") from error
    # EGL also lists devices that it cannot drive, such as a server's management adapter.
    failures = []
    for index in range(MAX_GPUS):
        try:
            return _open(backend="egl", device_index=index)
        except Error as error:
            failures.append(error)
    raise failures[0]


def _open(**settings: Any) -> moderngl.Context:
    failures = []
    for version in (*versions_to_try(), 330):  # 3.3 lets the error name the version found
        try:
            with default_context_kept():
                plain = moderngl.create_context(require=version, standalone=True, **settings)
                ctx = moderngl.create_context(version, standalone=True, context=_yielding(plain))
        except Exception as error:  # moderngl raises nothing narrower
            failures.append(error)
            continue
        try:
            Capabilities.of(ctx)
        except Error:
            ctx.release()
            raise
        return ctx
    raise Error(f"No OpenGL context could be made ({failures[-1]}); 4.1 is needed. {_ADVICE}")


def adopt_current() -> moderngl.Context:
    moderngl.init_context()
    moderngl.init_context(_yielding(moderngl.get_context()))
    return moderngl.get_context()


def _yielding(plain: moderngl.Context) -> Any:
    """Return a loader for wrapping the context again. Only moderngl can find the original one."""
    return YieldingLoader(plain.mglo._context)


@contextlib.contextmanager
def default_context_kept() -> Iterator[None]:
    """Restore the result of moderngl.get_context(), which each new context replaces."""
    store = moderngl._store  # type: ignore[attr-defined]
    default = store.default_context
    try:
        yield
    finally:
        store.default_context = default
