"""Connected pieces of a mesh, and keeping some of its faces."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def components(count: int, starts: NDArray[Any], ends: NDArray[Any]) -> NDArray[np.int32]:
    """For each of `count` vertices, the number of the piece that these edges join it to."""
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(count, count))
    labels: NDArray[np.int32] = csgraph.connected_components(graph, directed=False)[1]
    return labels


def pieces_of(count: int, faces: NDArray[Any]) -> NDArray[np.int32]:
    return components(count, faces[:, :2].ravel(), faces[:, 1:].ravel())


def renumbered(count: int, faces: NDArray[Any]) -> tuple[NDArray[np.bool_], NDArray[np.int32]]:
    """Which of `count` vertices the faces use, and the faces once the others are gone."""
    used = np.zeros(count, bool)
    used[faces] = True
    return used, (np.cumsum(used, dtype=np.int32) - 1)[faces]
