"""What a notebook shows of a mesh: a view that turns, and a picture for where no script runs."""

import html
import io

from mcubes_gpu.core import Error, warn
from mcubes_gpu.formats.meshes.html import page
from mcubes_gpu.geometry import Mesh
from mcubes_gpu.geometry.mesh import check_mesh
from mcubes_gpu.pictures import render

__all__: list[str] = []

_THUMBNAIL_SIZE = (640, 480)
_MAX_NOTEBOOK_FACES = 1_000_000  # these add 33 MB to a notebook's file


def turning_view(mesh: Mesh) -> str | None:
    """Return the mesh's web page in a frame, or None if a notebook should show a still picture."""
    if not len(mesh.faces):
        return None
    if len(mesh.faces) > _MAX_NOTEBOOK_FACES:
        warn(
            f"A notebook turns up to {_MAX_NOTEBOOK_FACES:,} faces, so this is a still picture. "
            f"Simplify the mesh, or save it as an .html file."
        )
        return None
    try:
        check_mesh(mesh)
        text = html.escape(page([mesh]))
    except Error:  # `thumbnail` says what is wrong
        return None
    # The frame is in a <div>, because IPython warns of HTML that starts with one.
    return (
        f'<div><iframe sandbox="allow-scripts" style="width: 100%; height: 480px; border: 0" '
        f'srcdoc="{text}"></iframe></div>'
    )


def thumbnail(mesh: Mesh) -> bytes | None:
    """Return a PNG, or None if a notebook should show only the mesh's text."""
    if not len(mesh.faces):
        return None
    try:
        image = render(mesh, size=_THUMBNAIL_SIZE, background="white")
    except Error as error:
        warn(f"There is no picture of this mesh. {error}")
        return None
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
