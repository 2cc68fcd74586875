"""Contexts: missing ones, old ones, the caller's, and several threads."""

import importlib.util
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import moderngl
import pytest

import mcubes_gpu as mc
from mcubes_gpu.gl import context, headless
from tests.oracle import assert_same_mesh, noise


def python(*words, **environment):
    return subprocess.run(
        [sys.executable, *words], env=os.environ | environment, capture_output=True, text=True
    )


def test_an_old_opengl_is_named_beside_the_one_needed(device):
    if "Mesa" not in device.capabilities.version:
        pytest.skip("only Mesa can pose as an older OpenGL")
    old = {"MESA_GL_VERSION_OVERRIDE": "4.0", "MESA_GLSL_VERSION_OVERRIDE": "400"}
    result = python("-m", "mcubes_gpu", "info", **old)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1
    assert "OpenGL 4.0" in result.stderr
    assert "4.1 is needed" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="EGL is used only on Linux")
def test_a_missing_driver_says_what_to_install():
    result = python("-m", "mcubes_gpu", "info", __EGL_VENDOR_LIBRARY_FILENAMES="none.json")
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1
    assert "apt install libegl1" in result.stderr


@pytest.mark.parametrize(
    ("platform", "has", "asked"),
    [("win32", 460, [430]), ("win32", 420, [430, 410]), ("darwin", 410, [410])],
)
def test_the_best_version_is_asked_for_first_but_never_4_3_on_a_mac(
    device, monkeypatch, platform, has, asked
):
    requests = []

    def create(require, standalone, context=None):
        if context is None:
            requests.append(require)
        assert require <= has
        return device.ctx

    monkeypatch.setattr(moderngl, "create_context", create)
    monkeypatch.setattr(sys, "platform", platform)
    assert context.open_headless() is device.ctx
    assert requests == asked


def test_a_context_is_entered_before_it_is_left(monkeypatch):
    """Off Linux, leaving one restores the context that entering it noted."""
    calls = []
    for name in ("__enter__", "__exit__", "release"):
        method = getattr(moderngl.Context, name)
        monkeypatch.setattr(
            moderngl.Context, name, lambda *a, n=name, m=method: (calls.append(n), m(*a))[1]
        )

    def use():
        with headless():
            calls.append("work")

    with ThreadPoolExecutor(1) as other_thread:
        other_thread.submit(use).result()
    assert calls == ["__enter__", "work", "__exit__", "release"]


def test_a_mac_is_told_to_open_the_window_on_the_main_thread(monkeypatch):
    from mcubes_gpu.viewer.window import open_window

    monkeypatch.setattr(sys, "platform", "darwin")
    with ThreadPoolExecutor(1) as other_thread, pytest.raises(mc.Error, match="main thread"):
        other_thread.submit(open_window((9, 9)).__enter__).result()


def test_importing_loads_no_window_reader_or_plotting_library():
    result = python("-c", "import sys, mcubes_gpu, mcubes_gpu.cli; print(*sys.modules)")
    loaded = {name.split(".")[0] for name in result.stdout.split()}
    assert "mcubes_gpu" in loaded
    heavy = "pyglet moderngl_window imgui_bundle matplotlib PIL scipy nibabel nrrd pydicom tifffile"
    assert not loaded & {*heavy.split(), "mrcfile", "vtkmodules", "glcontext", "torch"}


def test_meshing_arrays_and_functions_never_imports_torch():
    script = """import sys, numpy, mcubes_gpu as mc, mcubes_gpu.compat.pymcubes
mc.extract(lambda p: p[:, 0], resolution=4).with_colors(abs), mc.extract(numpy.ones([3] * 3))
print("torch" in sys.modules)"""
    assert python("-c", script).stdout.split()[-1] == "False"


@pytest.mark.slow
def test_triton_may_be_imported_after_a_mesh_is_made():
    """torch does so when an optimiser is made. Its LLVM must not be mixed with Mesa's."""
    if not importlib.util.find_spec("triton"):
        pytest.skip("triton is not installed")
    script = "import mcubes_gpu as mc; mc.extract('x'); import triton; print(mc.extract('x*y - z'))"
    assert "<Mesh of" in python("-c", script).stdout
    own_first = "import moderngl; ctx = moderngl.create_context(standalone=True, backend='egl'); "
    assert "<Mesh of" in python("-c", own_first + script.replace("import triton; ", "")).stdout


def test_extract_leaves_the_callers_context_current(device):
    buffer = device.ctx.buffer(b"mine")
    default = moderngl._store.default_context
    mc.extract(noise((8, 8, 8)))
    assert buffer.read() == b"mine"
    assert moderngl._store.default_context is default


def test_other_threads_run_while_the_driver_compiles(device):
    """Else nothing could act on Ctrl-C. With no forced switches, they run only if they are let."""
    compiling, seen = threading.Event(), []
    other = threading.Thread(target=lambda: seen.append(compiling.wait()))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        compiling.set()
        for number in range(2000):
            shader = f"#version 410\nvoid main() {{ gl_Position = vec4({number}); }}"
            device.ctx.program(vertex_shader=shader).release()
            if seen:
                break
        assert seen
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_get_the_meshes_that_one_thread_gets():
    volumes = [noise((10 + seed, 20, 30), seed) for seed in range(16)]
    with ThreadPoolExecutor(4) as pool:
        meshes = list(pool.map(mc.extract, volumes))
    for data, mesh in zip(volumes, meshes, strict=True):
        assert_same_mesh(mesh, mc.extract(data))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_a_forked_process_is_told_to_spawn_and_does_not_hang():
    script = """if True:
        import os, signal, mcubes_gpu as mc
        mc.extract("sphere", resolution=4)
        if os.fork():
            os.wait()
        else:
            signal.alarm(20)
            mc.extract("sphere", resolution=4)
    """
    assert 'get_context("spawn")' in python("-c", script).stderr
