"""A labelled array, in the same form whichever library holds it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np


class Labelled(NamedTuple):
    name: str
    array: Any  # the stored numbers, which may be lazy
    dims: Sequence[str]  # each axis's name, or an empty string
    attributes: Mapping[str, Any]
    coordinates: Sequence["Labelled"] = ()  # their `dims` are among this array's

    def attribute(self, name: str, default: Any = None) -> Any:
        """Return an attribute. netCDF stores text as bytes, and a number as an array of one."""
        value = self.attributes.get(name, default)
        if isinstance(value, np.ndarray | list) and np.size(value) == 1:
            value = np.ravel(value)[0]
        return value.decode(errors="replace") if isinstance(value, bytes) else value

    def text(self, name: str) -> str:
        return value.strip() if isinstance(value := self.attribute(name), str) else ""

    @property
    def coordinate_names(self) -> list[str]:
        """The names of the arrays that may hold its coordinates, by the CF conventions."""
        return list(dict.fromkeys([*filter(None, self.dims), *self.text("coordinates").split()]))
