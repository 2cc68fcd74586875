"""3MF, the slicers' format: XML in a zip, with a unit and no normals."""

import zipfile
from collections.abc import Iterator, Sequence
from typing import BinaryIO
from xml.sax.saxutils import quoteattr

from mcubes_gpu.formats.units import unit_named
from mcubes_gpu.geometry import DEFAULT_COLOR, Mesh, hex_color

from .common import as_text, chunks, header_comment, name_of, vertex_lines

_UNITS = {"um": "micron", "mm": "millimeter", "cm": "centimeter", "in": "inch", "m": "meter"}
_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_MODEL = "3D/3dmodel.model"
_CONTENT_TYPES = f"""{_XML}<Types xmlns="{_PACKAGE}/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
</Types>"""
_RELATIONSHIPS = f"""{_XML}<Relationships xmlns="{_PACKAGE}/relationships">
<Relationship Id="model" Target="/{_MODEL}"
 Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>"""


def write(file: BinaryIO, meshes: Sequence[Mesh]) -> None:
    # Some slicers cannot read Zip64, so it is used only where the text may pass 2 GB.
    large = sum(100 * len(mesh.vertices) + 70 * len(mesh.faces) for mesh in meshes) > 2e9
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("[Content_Types].xml", _CONTENT_TYPES)
        archive.writestr("_rels/.rels", _RELATIONSHIPS)
        with archive.open(_MODEL, "w", force_zip64=large) as document:
            document.writelines(_document(meshes))


def _document(meshes: Sequence[Mesh]) -> Iterator[bytes]:
    # A unit that 3MF lacks, such as the angstrom, is named only in the description.
    unit = _UNITS.get(unit_named(meshes[0].unit) or "")
    stated = f' unit="{unit}"' if unit else ""
    yield (
        f'{_XML}<model{stated} xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">\n'
        f'<metadata name="Description">{header_comment(meshes[0])}</metadata>\n<resources>\n'
    ).encode()
    for number, mesh in enumerate(meshes, 1):
        yield from _object(number, mesh, material=len(meshes) + number)
    items = "".join(f'<item objectid="{at + 1}"/>' for at in range(len(meshes)))
    yield f"</resources>\n<build>{items}</build>\n</model>\n".encode()


def _object(number: int, mesh: Mesh, material: int) -> Iterator[bytes]:
    kind = "model" if mesh.is_watertight else "surface"  # a model must be a solid
    attributes = f'id="{number}" type="{kind}" name={quoteattr(name_of(mesh))}'
    if mesh.color is not None or mesh.opacity < 1:
        color = hex_color((*(mesh.color or DEFAULT_COLOR), mesh.opacity)).removesuffix("FF")
        base = f'<base name={quoteattr(name_of(mesh))} displaycolor="{color}"/>'
        yield f'<basematerials id="{material}">{base}</basematerials>\n'.encode()
        attributes += f' pid="{material}" pindex="0"'
    yield f"<object {attributes}><mesh><vertices>\n".encode()
    yield from vertex_lines('<vertex x="{0}" y="{0}" z="{0}"/>\n', mesh.vertices)
    yield b"</vertices><triangles>\n"
    for chunk in chunks(len(mesh.faces)):
        yield as_text('<triangle v1="%d" v2="%d" v3="%d"/>\n', mesh.faces[chunk])
    yield b"</triangles></mesh></object>\n"
