"""Ellipsoids whose place and size show whether a file's geometry was kept."""

import numpy as np

import mcubes_gpu as mc

CENTRE, RADII = (15, 11, 7), (10, 7, 4)


def ellipsoid(x=range(28), y=range(24), z=range(16), centre=CENTRE, radii=RADII):
    """Return a field that is 0 on an ellipsoid and 1 at its centre, indexed z, y, x."""
    offsets = np.stack(np.meshgrid(z, y, x, indexing="ij")[::-1], axis=3) - centre
    return (1 - np.linalg.norm(offsets / radii, axis=3)).astype(np.float32)


def assert_ellipsoid(source, level=0, centre=CENTRE, radii=RADII, **options):
    mesh = mc.extract(source, level, **options)
    assert mesh.is_watertight
    np.testing.assert_allclose(
        np.linalg.norm((mesh.vertices - centre) / radii, axis=1), 1, atol=0.04
    )
    np.testing.assert_allclose(mesh.volume, 4 / 3 * np.pi * np.prod(radii), rtol=0.06)
    return mesh
