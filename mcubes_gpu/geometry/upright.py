"""Which way is up in a mesh, and the rotations that stand it upright."""

import numpy as np

from mcubes_gpu.core import Floats

# Each up axis maps to the directions that become x and y when it becomes z.
_GROUND_AXES = {"x": "y z", "y": "x -z", "z": "x y", "-x": "y -z", "-y": "x z", "-z": "x -y"}
UPS = tuple(_GROUND_AXES)
# In glTF a figure's left is +x, up is +y and forward is +z.
_ANATOMICAL = dict(zip("LSARIP", [*np.eye(3), *-np.eye(3)], strict=True))


def to_z_up(up: str) -> Floats:
    """Return the rotation that takes the `up` axis to z. Its rows are the new x, y and z."""
    return np.array([direction_of(name) for name in (*_GROUND_AXES[up].split(), up)])


def to_y_up(up: str, space: str | None) -> Floats:
    """Return the matrix that takes a mesh to glTF's frame. A patient also faces forward there."""
    if is_anatomical(space) and up == up_in(space):
        return _anatomical_axes(space)
    return to_z_up("y").T @ to_z_up(up)


def up_in(space: str | None) -> str:
    """Return the axis that points to the head in an anatomical frame, or else z."""
    if space in (None, "RAS", "LPS") or not is_anatomical(space):
        return "z"
    head = _anatomical_axes(space)[1]
    return next(up for up in UPS if direction_of(up) @ head > 0)


def is_anatomical(space: str | None) -> bool:
    axes = _anatomical_axes(space)
    return axes.shape == (3, 3) and bool(np.linalg.det(axes))


def anatomical_letters(space: str | None) -> dict[str, Floats]:
    """Return the direction in the world of each of L, R, A, P, S and I, if the frame has them."""
    if not is_anatomical(space):
        return {}
    return {letter: way @ _anatomical_axes(space) for letter, way in _ANATOMICAL.items()}


def _anatomical_axes(space: str | None) -> Floats:
    return np.array([_ANATOMICAL.get(letter, np.zeros(3)) for letter in str(space).upper()]).T


def direction_of(name: str) -> Floats:
    axis: Floats = np.eye(3)["xyz".index(name[-1])]
    return -axis if name[0] == "-" else axis
