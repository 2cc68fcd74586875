"""Small pictures, and simple things to put in them."""

import av
import nibabel
import numpy as np
from PIL import Image, ImageSequence

import mcubes_gpu as mc

FRONT = (-90, 0)  # along +y, with x to the right


def picture(what, size=(120, 120), **options):
    return np.asarray(mc.render(what, size=size, **options)).astype(int)


def ball(radius=1.0, centre=(0, 0, 0), resolution=24):
    bounds = [np.add(centre, side * 1.2 * radius) for side in (-1, 1)]

    def distance(*point):
        return np.sqrt(sum((a - b) ** 2 for a, b in zip(point, centre, strict=True))) - radius

    return mc.extract(distance, bounds=bounds, resolution=resolution)


def sheet(y):
    """A square that faces the camera FRONT."""
    vertices = np.float32([[-1, y, -1], [1, y, -1], [1, y, 1], [-1, y, 1]])
    return mc.Mesh(vertices, np.int32([[0, 1, 2], [0, 2, 3]]), np.float32([[0, -1, 0]] * 4))


def save_beating(path, radii, side=25):
    """A 4D file with, at 0, a ball of each radius. Each on its own would choose another level."""
    distance = np.linalg.norm(np.indices((side,) * 3) - side // 2, axis=0).astype("f4")
    data = np.stack([float(radius) - distance for radius in radii], axis=-1)
    nibabel.Nifti1Image(data, np.eye(4)).to_filename(path)


def box_around(mask):
    """(left, top, right, bottom), the last two just beyond it."""
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


def frames_of(path):
    if str(path).endswith(".mp4"):
        with av.open(str(path)) as movie:
            return [frame.to_ndarray(format="rgb24").astype(int) for frame in movie.decode()]
    with Image.open(path) as movie:
        return [np.asarray(one.convert("RGB")).astype(int) for one in ImageSequence.Iterator(movie)]
