"""Mesa, made to stand in for other drivers. Each is a set of environment variables."""

import os
from pathlib import Path

NOT_IN_4_1 = "the test's own shader needs OpenGL 4.3"
WORKER_DEFAULTS = {
    # When every core already runs tests, thread pools only add waits. At 0, llvmpipe starts none.
    "LP_NUM_THREADS": "0",
    "OPENBLAS_NUM_THREADS": "1",
    # Most shaders here run for less time than LLVM takes to optimise them.
    "GALLIVM_PERF": "nopt",
}
# Work groups then run at the same time, so a race between them can show.
MULTI_THREADED = {"LP_NUM_THREADS": "2"}

# Extensions that Mesa would still offer a 4.1 context, and that macOS lacks.
_NOT_ON_MACOS = {
    "ARB": """
        arrays_of_arrays base_instance buffer_storage clear_texture clip_control
        compute_shader conservative_depth copy_image enhanced_layouts explicit_uniform_location
        fragment_layer_viewport framebuffer_no_attachments indirect_parameters
        query_buffer_object shader_atomic_counters shader_draw_parameters shader_image_load_store
        shader_image_size shader_storage_buffer_object shader_viewport_layer_array
        shading_language_420pack shading_language_packing texture_buffer_range texture_view
        transform_feedback_instanced
    """,
    "AMD": "vertex_shader_layer",
    "EXT": "shader_integer_mix",
}


def hardware():
    """A renderer's name that is not a software one's, and so the branches that a GPU takes."""
    return {"force_gl_renderer": "PretendGPU", "MESA_DEBUG": "silent"}


def instant():
    """A GPU that takes every command and does nothing, so that only the host's time is left."""
    return {**hardware(), "GALLIUM_NOOP": "1"}


def opengl41():
    """Apple's feature set. Any Python that starts in it finds the later functions null."""
    absent = (f"-GL_{by}_{name}" for by, names in _NOT_ON_MACOS.items() for name in names.split())
    path = [str(Path(__file__).with_name("null_functions")), os.environ.get("PYTHONPATH")]
    return {
        **hardware(),
        "force_gl_renderer": "Pretend Apple",
        "MESA_GL_VERSION_OVERRIDE": "4.1FC",
        "MESA_GLSL_VERSION_OVERRIDE": "410",
        "MESA_EXTENSION_OVERRIDE": " ".join(absent),
        "PYTHONPATH": os.pathsep.join(filter(None, path)),
    }


def vulkan():
    """Zink on lavapipe, from the conda prefix that MESA names, with synchronisation validated."""
    mesa = Path(os.environ["MESA"])
    return {
        **hardware(),
        "LD_LIBRARY_PATH": str(mesa / "lib"),
        "MESA_SHADER_CACHE_DIR": str(mesa / "cache"),  # two Mesas cannot share one
        "GALLIUM_DRIVER": "zink",
        "MESA_LOADER_DRIVER_OVERRIDE": "zink",  # for windows
        "LIBGL_ALWAYS_SOFTWARE": "1",
        "EGL_LOG_LEVEL": "fatal",
        "ZINK_DESCRIPTORS": "lazy",  # the layer cannot see into descriptor buffers
        "VK_DRIVER_FILES": str(next(mesa.glob("share/vulkan/icd.d/lvp_icd.*.json"))),
        "VK_LAYER_PATH": str(mesa / "share" / "vulkan" / "explicit_layer.d"),
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_KHRONOS_VALIDATION_VALIDATE_SYNC": "true",
        "VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC": "true",
    }


DRIVERS = {driver.__name__: driver for driver in (hardware, opengl41, vulkan)}
