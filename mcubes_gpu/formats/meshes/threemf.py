"""3MF, the slicers' format: XML in a zip, with z up, a unit and no normals.

A slicer drops each object onto its bed. So several meshes are one object, whose parts are ranges of
its triangles. They are named twice: as standard triangle sets, and as PrusaSlicer's volumes.
"""

import itertools
import zipfile
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple
from xml.sax.saxutils import quoteattr

import numpy as np

from mcubes_gpu.core import Array, Floats, Indices
from mcubes_gpu.formats.units import METRES, unit_named
from mcubes_gpu.geometry import DEFAULT_COLOR, Mesh, extent_of, has_vertex_colors, is_painted
from mcubes_gpu.geometry.colors import as_bytes
from mcubes_gpu.geometry.shading import vertex_colors
from mcubes_gpu.geometry.upright import to_z_up

from .common import as_text, chunks, header_comment, local_origin, name_of, vertex_lines

# The units that 3MF has, and its names for them.
_UNITS = {
    "um": "micron",
    "mm": "millimeter",
    "cm": "centimeter",
    "in": "inch",
    "ft": "foot",
    "m": "meter",
}
_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
_MODEL, _VOLUMES = "3D/3dmodel.model", "Metadata/Slic3r_PE_model.config"
_CONTENT_TYPES = f"""{_XML}<Types xmlns="{_PACKAGE}/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
<Default Extension="config" ContentType="application/xml"/>
</Types>"""
_RELATIONSHIPS = f"""{_XML}<Relationships xmlns="{_PACKAGE}/relationships">
<Relationship Id="model" Target="/{_MODEL}" Type="{_SCHEMAS}/2013/01/3dmodel"/>
</Relationships>"""
_NAMESPACES = (
    f'xmlns="{_SCHEMAS}/core/2015/02" xmlns:m="{_SCHEMAS}/material/2015/02" '
    f'xmlns:t="{_SCHEMAS}/trianglesets/2021/07"'
)
_OBJECT, _COLORS = 1, 2  # the ids of the two resources
_MAX_NESTED = 1000  # more meshes than this are labels, which do not overlap


class _Part(NamedTuple):
    mesh: Mesh
    first_vertex: int
    triangles: range
    color: int  # its place in the colour group, if there is one
    vertex_colors: Indices | None  # its vertices' places there, if they have their own


def write(file: BinaryIO, meshes: Sequence[Mesh]) -> None:
    # Some slicers cannot read Zip64, so it is used only where the text may pass 2 GB.
    large = sum(130 * len(mesh.vertices) + 150 * len(mesh.faces) for mesh in meshes) > 2e9
    parts, colors = _parts(_outermost_first(meshes))
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("[Content_Types].xml", _CONTENT_TYPES)
        archive.writestr("_rels/.rels", _RELATIONSHIPS)
        with archive.open(_MODEL, "w", force_zip64=large) as document:
            document.writelines(_document(parts, colors))
        if len(parts) > 1:
            archive.writestr(_VOLUMES, "\n".join(_volumes(parts)))


def written_unit(unit: str | None) -> tuple[str, float] | None:
    """Return one of 3MF's units and the factor into it, or None to write millimetres unscaled.

    That is for an unknown unit, and for one under a micron, since no printer makes a molecule.
    """
    if (name := unit_named(unit) or "") in _UNITS:
        return _UNITS[name], 1.0
    if METRES.get(name, 0) < METRES["um"]:
        return None
    return _UNITS["mm"], METRES[name] / METRES["mm"]


def _outermost_first(meshes: Sequence[Mesh]) -> Sequence[Mesh]:
    """Put a mesh after those around it, since in a slicer a later part replaces an earlier one."""
    if not 1 < len(meshes) <= _MAX_NESTED:
        return meshes
    lows, highs = np.swapaxes(list(map(extent_of, meshes)), 0, 1)
    depths = ((lows <= lows[:, None]) & (highs[:, None] <= highs)).all(axis=2).sum(axis=1)
    return [meshes[at] for at in np.argsort(depths, kind="stable")]


def _parts(meshes: Sequence[Mesh]) -> tuple[list[_Part], Array]:
    """Number the meshes' vertices and triangles end to end, and list their colours as 0xRRGGBBAA.

    The meshes' own distinct colours come first, and then those of each one's vertices.
    """
    own = [as_bytes((*(mesh.color or DEFAULT_COLOR), mesh.opacity)).tobytes() for mesh in meshes]
    places = {color: at for at, color in enumerate(dict.fromkeys(own))}
    groups, of_vertices = [np.frombuffer(b"".join(places), ">u4")], list[Indices | None]()
    for mesh in meshes:
        numbers = None
        if has_vertex_colors(mesh):
            packed = vertex_colors(mesh).view(">u4").ravel()
            distinct, numbers = np.unique(packed, return_inverse=True)
            numbers += sum(map(len, groups))
            groups.append(distinct)
        of_vertices.append(numbers)
    firsts = itertools.accumulate((len(mesh.vertices) for mesh in meshes), initial=0)
    ends = itertools.accumulate((len(mesh.faces) for mesh in meshes), initial=0)
    spans = itertools.starmap(range, itertools.pairwise(ends))
    parts = list(map(_Part, meshes, firsts, spans, map(places.__getitem__, own), of_vertices))
    return parts, np.concatenate(groups) if any(map(is_painted, meshes)) else np.empty(0)


def _document(parts: Sequence[_Part], colors: Array) -> Iterator[bytes]:
    first = parts[0].mesh
    unit, factor = written_unit(first.unit) or (_UNITS["mm"], 1.0)
    matrix, origin = factor * to_z_up(first.up), local_origin([part.mesh for part in parts])
    yield f'{_XML}<model unit="{unit}" {_NAMESPACES}>\n'.encode()
    yield f'<metadata name="Description">{header_comment(first)}</metadata>\n<resources>\n'.encode()
    name = name_of(first) if len(parts) == 1 else "surfaces"
    # Slicers refuse the type "surface", so even an open mesh is a "model".
    attributes = f'id="{_OBJECT}" type="model" name={quoteattr(name)}'
    if len(colors):
        yield f'<m:colorgroup id="{_COLORS}">'.encode()
        for chunk in chunks(len(colors)):  # an alpha of FF goes without saying
            yield as_text('<m:color color="#%08X"/>', colors[chunk]).replace(b'FF"', b'"')
        yield b"</m:colorgroup>\n"
        attributes += f' pid="{_COLORS}" pindex="0"'
    yield f"<object {attributes}><mesh>\n".encode()
    yield from _mesh(parts, matrix, origin, is_colored=len(colors) > 1)
    yield b"</mesh></object>\n</resources>\n"
    place = " ".join(map(repr, (matrix @ origin).tolist()))
    moved = f' transform="1 0 0 0 1 0 0 0 1 {place}"' if origin.any() else ""
    yield f'<build><item objectid="{_OBJECT}"{moved}/></build>\n</model>\n'.encode()


def _mesh(
    parts: Sequence[_Part], matrix: Floats, origin: Floats, is_colored: bool
) -> Iterator[bytes]:
    yield b"<vertices>\n"
    for mesh, *_ in parts:
        yield from vertex_lines(
            '<vertex x="{0}" y="{0}" z="{0}"/>\n',
            mesh.vertices,
            lambda some: (some - origin) @ matrix.T,
        )
    yield b"</vertices><triangles>\n"
    for mesh, first_vertex, _, color, of_vertices in parts:
        paint = f' pid="{_COLORS}" p1="{color}"' if is_colored else ""
        paint = paint if of_vertices is None else f' pid="{_COLORS}" p1="%d" p2="%d" p3="%d"'
        for chunk in chunks(len(mesh.faces)):
            corners = mesh.faces[chunk] + np.int64(first_vertex)
            if of_vertices is not None:
                corners = np.hstack([corners, of_vertices[mesh.faces[chunk]]])
            yield as_text(f'<triangle v1="%d" v2="%d" v3="%d"{paint}/>\n', corners)
    yield b"</triangles>\n"
    if len(parts) > 1:
        yield from _triangle_sets(parts)


def _triangle_sets(parts: Sequence[_Part]) -> Iterator[bytes]:
    """List each part's triangles one by one, since lib3mf cannot read the standard's ranges."""
    yield b"<t:trianglesets>\n"
    for number, (mesh, _, triangles, *_) in enumerate(parts, 1):
        yield f'<t:triangleset name={quoteattr(name_of(mesh))} identifier="part{number}">'.encode()
        for chunk in chunks(len(triangles)):
            yield as_text('<t:ref index="%d"/>', np.array(triangles[chunk]))
        yield b"</t:triangleset>\n"
    yield b"</t:trianglesets>\n"


def _volumes(parts: Sequence[_Part]) -> Iterator[str]:
    """Describe the parts to PrusaSlicer. It reads no colours, so each colour is an extruder."""
    yield f'{_XML}<config><object id="{_OBJECT}">'
    for mesh, _, triangles, color, _ in parts:
        yield f'<volume firstid="{triangles[0]}" lastid="{triangles[-1]}">'
        yield f'<metadata type="volume" key="name" value={quoteattr(name_of(mesh))}/>'
        yield f'<metadata type="volume" key="extruder" value="{color + 1}"/>'
        yield "</volume>"
    yield "</object></config>"
