"""The default grid keeps every particle, or an error says that it cannot."""

import numpy as np
import pytest
from scipy import ndimage

import mcubes_gpu as mc
from mcubes_gpu.sources import particle_grid

RNG = np.random.default_rng(0)


def scattered(shape, gap=4):
    """Points that are at least half of `gap` apart. A side of 1 is flat."""
    places = np.indices(shape).reshape(3, -1).T
    return gap * (places + RNG.uniform(0, 0.5, places.shape) * (np.array(shape) > 1))


ROD = scattered((20, 2, 1))


@pytest.mark.parametrize(
    ("positions", "radius", "options"),
    [
        (scattered((12, 12, 1)), 0.2, {}),
        (scattered((2, 1, 600)), 0.3, {}),
        (ROD, RNG.choice([0.1, 0.9], len(ROD)), {}),
        (ROD + 1e6, 0.15, {"brick": 100}),
        (ROD, 0.9, {"level": -0.75}),
        (ROD, 0.15, {"bounds": ((-1, -1, -1), (90, 9, 1))}),
    ],
    ids=["flat", "long", "mixed", "far", "shrunk", "bounded"],
)
def test_every_particle_is_kept(positions, radius, options):
    mesh = mc.extract(mc.Particles(positions, radius), **options)
    assert mesh.is_watertight and len(mesh.split()) == len(positions)


@pytest.mark.slow
def test_small_particles_in_a_large_cube_are_all_kept():
    assert len(mc.extract(mc.Particles(scattered((6, 6, 6), 18), 0.3)).split()) == 216


def test_balls_with_no_size_ask_nothing_of_the_grid():
    with mc.Isosurface(mc.Particles(ROD, np.resize([0, 0.15], len(ROD)))) as surface:
        assert len(surface.mesh().split()) == len(ROD) // 2


@pytest.mark.parametrize("radius", [1e-2, 1e-6, 1e-300])
@pytest.mark.parametrize("use", [mc.extract, mc.Isosurface, mc.render])
def test_an_error_says_when_no_grid_could_keep_them(use, radius):
    with pytest.raises(mc.Error, match=r"keep every particle.*--resolution"):
        use(mc.Particles(100 * np.eye(3), radius))


def test_a_resolution_spheres_or_info_need_no_such_grid(command):
    np.save("a.npy", np.column_stack([100 * np.eye(3), [1e-3, 30, 30]]))
    assert len(mc.extract("a.npy", resolution=16).split()) == 2
    assert command("render", "a.npy", "--spheres", "--size", "32x32", "-o", "a.png")[::2] == (0, "")
    assert "To keep every particle" in command("info", "a.npy")[1]


@pytest.mark.parametrize("fits", [True, False])
def test_a_picture_shows_every_particle_even_if_the_gpu_cannot_hold_the_grid(monkeypatch, fits):
    balls = mc.Particles(scattered((1, 20, 2)), 0.25)
    if not fits:
        monkeypatch.setattr(particle_grid, "_MAX_DRAWN", 1000)
        with pytest.raises(mc.Error, match="too large to keep on the GPU"):
            mc.Isosurface(balls)
    picture = mc.render(balls, size=(900, 120), camera=(0, 0, "fit"), transparent=True)
    assert ndimage.label(np.asarray(picture)[..., 3])[1] == 40
