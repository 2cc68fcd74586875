"""A driver that allocates late skips the work, and says so only by a flag."""

import itertools

import moderngl
import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu import parallel
from mcubes_gpu.gl.passes.bound import BoundPass
from mcubes_gpu.marching_cubes import MODE_NAMES
from tests.oracle import assert_same_mesh, assert_same_surface, noise


@pytest.fixture
def fail_pass(monkeypatch):
    """Have the nth pass from now run out of memory. Gives whether that one has come."""
    flags, left = [], [-1]
    run, error = BoundPass.run, moderngl.Context.error

    def failing(*arguments):
        left[0] -= 1
        flags.append("GL_OUT_OF_MEMORY") if left[0] == -1 else run(*arguments)

    def arm(number):
        left[0] = number
        return lambda: left[0] < 0

    monkeypatch.setattr(BoundPass, "run", failing)
    flag = property(lambda ctx: flags.pop() if flags else error.fget(ctx))
    monkeypatch.setattr(moderngl.Context, "error", flag)
    return arm


def each_failure(fail_pass, work):
    """Yields after each pass of `work` has failed in turn, and `work` has raised."""
    for number in itertools.count():
        has_failed = fail_pass(number)
        try:
            work(number)
        except mc.Error as error:
            assert "ran out of memory" in str(error)
            yield number
        else:
            assert not has_failed() and number > 0
            fail_pass(-1)
            return


def test_a_real_opengl_error_is_raised_and_named(device):
    with pytest.raises(mc.Error, match=r"GL_INVALID_ENUM.*info --check"):
        device.call(lambda: device.gl.Enable(0xFFFF))


@pytest.mark.parametrize("use", ["mesh", "triangles", "draw"])
def test_any_pass_that_fails_is_an_error_and_is_run_again_afterwards(device, fail_pass, use):
    device.ctx.simple_framebuffer((4, 4)).use()
    with mc.Isosurface("gyroid", ctx=device.ctx, resolution=20, blur=0.5) as surface:

        def work(number):
            surface.time = number + 1
            getattr(surface, use)(*[np.eye(4)] * (2 if use == "draw" else 0))

        for number in each_failure(fail_pass, work):
            expected = mc.extract("gyroid", resolution=20, blur=0.5, time=number + 1)
            assert_same_mesh(surface.mesh(), expected)


def test_a_frame_uploads_nothing_that_a_failure_could_lose(device, monkeypatch):
    device.ctx.simple_framebuffer((4, 4)).use()
    with mc.Isosurface("gyroid", ctx=device.ctx, resolution=20) as surface:
        uploads = []
        monkeypatch.setattr(moderngl.Texture, "write", lambda *a, **_: uploads.append(a))
        for mode in MODE_NAMES:
            surface.draw(np.eye(4), np.eye(4), mode)
    assert not uploads


def test_extract_answers_running_out_of_memory_with_smaller_bricks(fail_pass):
    for number in itertools.count():  # each of its passes fails in turn
        data = noise((20, 20, 20), seed=number)
        has_failed = fail_pass(number)
        mesh = mc.extract(data, 0.5)
        if not has_failed():
            break
        assert_same_surface(mesh, mc.extract(data, 0.5))
    assert number >= 5  # classifying, counting, summing, the vertices and the faces


@pytest.mark.parametrize(
    "work",
    [
        lambda: parallel.compact(noise((9, 9)) > 0.5),
        lambda: parallel.scan_rows([1, 2], "float advance(float v, inout vec4 s) { return v; }"),
        lambda: parallel.SparseMatrix([2.0], [0], [0, 1], (1, 1)) @ [3],
    ],
)
def test_the_building_blocks_raise_too(fail_pass, work):
    assert list(each_failure(fail_pass, lambda _: work()))


@pytest.mark.parametrize("words", [["render", "-o", "a.png"], ["capture", "-o", "a"]])
def test_a_command_says_so_and_writes_nothing(fail_pass, command, tmp_path, words):
    fail_pass(2)
    status, _, err = command(*words, "sphere", "--resolution", 8, "--size", "32x32")
    assert (status, "ran out of memory" in err) == (1, True)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
