"""OME-Zarr images, up to version 0.6, with their axes and coordinate transformations."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mcubes_gpu.core import Floats, warn
from mcubes_gpu.formats.units import METRES, in_one_unit, unit_named
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Segment, Volume
from mcubes_gpu.storage.lazy import LazyView

Json = Mapping[str, Any]

_LINEAR = ("identity", "scale", "translation", "affine", "rotation", "mapAxis", "sequence")


class Image(NamedTuple):
    group: Any
    folder: Path
    described: Json  # one of the group's multiscales

    @property
    def name(self) -> str:
        return str(self.described.get("name") or "").strip("/")

    @property
    def scales(self) -> list[str]:
        return [str(dataset["path"]) for dataset in self.described["datasets"]]

    @property
    def has_channels(self) -> bool:
        axes = self._output_axes([], self.group[self.scales[0]].ndim)
        return any(axis["name"].lower() == "c" or axis.get("type") == "channel" for axis in axes)

    def volume(self, options: ReadOptions, coarseness: int = 0) -> Volume:
        dataset, scale = self.described["datasets"][coarseness], self.scales[coarseness]
        array, own = self.group[scale], dataset.get("coordinateTransformations", [])
        shared = self._shared_transforms(own)
        axes, world = (self._output_axes(one, array.ndim) for one in (own, [*own, *shared]))
        columns, rows = _spatial(axes), _spatial(world)
        fixed = {
            at: self._index(axis, count, options)
            for at, (axis, count) in enumerate(zip(axes, array.shape, strict=True))
            if at not in columns
        }

        matrix = self._matrix([*own, *shared], array.ndim)
        affine = matrix[np.ix_([*rows, -1], [*columns, -1])]
        units = [world[at].get("unit") for at in rows]
        unit, factors = in_one_unit(units, options.warn_of_geometry)
        affine[:3] *= np.c_[factors]
        order = "".join("xyz"[columns.index(at)] for at in sorted(columns))
        data = LazyView(array, fixed, str(self.folder / scale))
        volume = options.volume(data, affine, order, unit=unit)
        volume._segments = self._segments()
        return volume

    def _segments(self) -> dict[float, Segment]:
        """Return the colours and the names that a label image gives its labels."""
        described, found = _attributes(self.group).get("image-label") or {}, {}
        for one in described.get("colors") or ():
            red, green, blue, _ = np.clip(np.divide(one.get("rgba") or [0] * 4, 255), 0, 1).tolist()
            found[one["label-value"]] = Segment("", (red, green, blue) if one.get("rgba") else None)
        for one in described.get("properties") or ():
            if name := one.get("name") or one.get("label-name"):
                label = one["label-value"]
                found[label] = found.get(label, Segment(""))._replace(name=str(name))
        return {int(label): segment for label, segment in found.items() if int(label)}

    def _index(self, axis: Json, count: int, options: ReadOptions) -> int:
        if axis["name"].lower() == "t" or axis.get("type") == "time":
            return options.time_index(count)
        shown = _attributes(self.group).get("omero", {}).get("channels", [])
        names = [str(channel.get("label") or "") for channel in shown]
        return options.channel_index(names if len(names) == count else [""] * count)

    def _shared_transforms(self, own: Sequence[Json]) -> Sequence[Json]:
        """Return the transforms that follow a scale's own. From 0.6 on they are alternatives."""
        transforms: Sequence[Json] = self.described.get("coordinateTransformations", [])
        if "coordinateSystems" not in self.described:
            return transforms
        start = _system(own[-1], "output") if own else None
        onward = [one for one in transforms if _system(one, "input") in (start, None)]
        onward = [one for one in onward if self._stays_physical(one, start)]
        if len(onward) > 1 or any(one["type"] not in _LINEAR for one in onward):
            warn(f"{self.folder} is read in its own system, {start}, and not in those that follow.")
            return []
        return onward

    def _stays_physical(self, transform: Json, start: str | None) -> bool:
        """Say whether a transform keeps to this image's systems, and loses none of its units."""
        ends = [transform.get(end) for end in ("input", "output")]
        if any(isinstance(end, dict) and end.get("path") not in (None, "", ".") for end in ends):
            return False
        systems = {one["name"]: one["axes"] for one in self.described["coordinateSystems"]}
        if (axes := systems.get(_system(transform, "output"))) is None:
            return "output" not in transform  # early drafts give another image's path as a name
        if any(axis.get("type") == "array" for axis in axes):
            return False
        return _has_units(axes) or not _has_units(systems.get(start, []))

    def _output_axes(self, transforms: Sequence[Json], count: int) -> list[Json]:
        axes = self.described.get("axes") or list("tczyx"[-count:])
        if systems := self.described.get("coordinateSystems"):
            wanted = _system(transforms[-1], "output") if transforms else None
            axes = next((one for one in systems if one["name"] == wanted), systems[0])["axes"]
        if len(axes) != count:
            raise ValueError(f"it names {len(axes)} axes, but its array has {count}")
        return [axis if isinstance(axis, dict) else {"name": axis} for axis in axes]

    def _matrix(self, transforms: Sequence[Json], count: int) -> Floats:
        whole = np.eye(count + 1)
        for one in transforms:
            kind, step = one["type"], np.eye(count + 1)
            if kind not in _LINEAR:
                raise ValueError(f"it has a {kind} transformation, which is not read")
            values: Any = self.group[one["path"]][:] if "path" in one else one.get(kind)
            if kind == "sequence":
                step = self._matrix(one["transformations"], count)
            elif kind == "scale":
                step = np.diag([*values, 1.0])
            elif kind == "translation":
                step[:count, count] = values
            elif kind == "mapAxis":
                step = step[[*values, count]]
            elif kind != "identity":
                step[:count, : count + (kind == "affine")] = values
            whole = step @ whole
        return whole


def images_of(node: Any, folder: Path) -> list[Image]:
    return [Image(node, folder, one) for one in _attributes(node).get("multiscales") or []]


def _attributes(node: Any) -> Any:
    return node.attrs.get("ome", node.attrs)


def _system(transform: Json, end: str) -> Any:
    named = transform.get(end)
    return named.get("name") if isinstance(named, dict) else named


def _has_units(axes: Sequence[Json]) -> bool:
    return any(unit_named(axis.get("unit")) in METRES for axis in axes)


def _spatial(axes: Sequence[Json]) -> list[int]:
    """Return the indices of the x, y and z axes. If they have other names, x is the last."""
    names = [axis["name"].lower() for axis in axes]
    if {*"xyz"} <= {*names}:
        return [names.index(name) for name in "xyz"]
    if len(found := [at for at, axis in enumerate(axes) if axis.get("type") == "space"]) != 3:
        raise ValueError(f"its axes are {', '.join(names)}, and a volume has x, y and z")
    return found[::-1]
