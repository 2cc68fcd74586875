"""Right answers from NumPy alone, and measures that owe nothing to the package."""

import numpy as np


def dot(dtype=np.float32):
    """At level 0.5, an octahedron with 6 vertices, 8 faces and volume 1/6."""
    data = np.zeros((3, 3, 3), dtype)
    data[1, 1, 1] = 1
    return data


def noise(shape, seed=0):
    return np.random.default_rng(seed).random(shape, dtype=np.float32)


def crossings(data, level, inside="above"):
    """The point on each crossed grid edge, in index space."""
    data = np.asarray(data, np.float64)
    within = data >= level if inside == "above" else data < level
    points = []
    for axis, step in enumerate(np.eye(3, dtype=int)):
        starts = np.argwhere(np.diff(within, axis=axis))
        a, b = data[tuple(starts.T)], data[tuple((starts + step).T)]
        with np.errstate(all="ignore"):
            t = np.where(np.isfinite(a) & np.isfinite(b), (level - a) / (b - a), 0.5)
        points.append(starts + t[:, None] * step)
    return np.concatenate(points)


def assert_same_points(found, expected, tolerance=1.1e-3):
    from scipy.spatial import KDTree

    assert len(found) == len(expected)
    if len(found):
        assert KDTree(expected).query(found)[0].max() <= tolerance
        assert KDTree(found).query(expected)[0].max() <= tolerance


def assert_same_mesh(a, b):
    for name in ("vertices", "faces", "normals"):
        np.testing.assert_array_equal(getattr(a, name), getattr(b, name))


def assert_same_surface(a, b, tolerance=0):
    """The same vertices, normals and faces, in any order."""
    from scipy.spatial import KDTree

    assert (a.vertices.shape, a.faces.shape) == (b.vertices.shape, b.faces.shape)
    if len(a.faces):
        distances, in_b = KDTree(b.vertices).query(a.vertices)
        assert distances.max() <= tolerance
        np.testing.assert_allclose(a.normals, b.normals[in_b], atol=1e-6 + 10 * tolerance)
        ours, theirs = in_b[a.faces], b.faces
        np.testing.assert_array_equal(ours[np.lexsort(ours.T)], theirs[np.lexsort(theirs.T)])


def face_normals(mesh):
    """Not unit: each is as long as twice its face's area."""
    a, b, c = mesh.vertices.astype(np.float64)[mesh.faces.T]
    return np.cross(b - a, c - a)


def signed_volume(mesh):
    corners = mesh.vertices.astype(np.float64)[mesh.faces[:, 0]]
    return ((corners - corners.mean(axis=0)) * face_normals(mesh)).sum() / 6


def is_closed(faces):
    """Whether each directed edge occurs once, and its reverse once."""
    start, end = faces.astype(np.int64).ravel(), faces[:, [1, 2, 0]].astype(np.int64).ravel()
    forth, back = np.sort(start << 32 | end), np.sort(end << 32 | start)
    return len(faces) > 0 and np.array_equal(forth, back) and (np.diff(forth) > 0).all()


def welded(mesh):
    """The faces, once vertices at one position have become one, as in an STL round trip."""
    return np.unique(mesh.vertices, axis=0, return_inverse=True)[1].ravel()[mesh.faces]


def in_order(triangles):
    rows = triangles.reshape(-1, 9)
    return rows[np.lexsort(rows.T)]
