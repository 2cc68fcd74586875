"""Makes every OpenGL function after 4.1 null, as on macOS. Mesa keeps them callable."""

import functools
import importlib.util
import re
from pathlib import Path

import moderngl


@functools.cache
def later_functions():
    """pyglet's bindings say which version brought each."""
    bindings = Path(importlib.util.find_spec("pyglet").origin).parent / "gl" / "gl.py"
    later = r"""^(gl\w+) = _?link_function.*requires=['"]OpenGL 4\.[2-6]"""
    names = set(re.findall(later, bindings.read_text(encoding="utf-8"), re.MULTILINE))
    assert {"glDispatchCompute", "glMultiDrawArraysIndirect"} <= names
    return names


class Loader:
    def __init__(self, context):
        self._context = context

    def load_opengl_function(self, name):
        return 0 if name in later_functions() else self._context.load_opengl_function(name)

    def __getattr__(self, name):
        return getattr(self._context, name)


def create_context(context=None, create=moderngl.mgl.create_context, **settings):
    if context is None:
        import glcontext

        name = settings.get("backend")
        backend = glcontext.get_backend_by_name(name) if name else glcontext.default_backend()
        context = backend(**settings)
    return create(context=Loader(context))


moderngl.mgl.create_context = create_context
