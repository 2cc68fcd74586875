"""The filters that thicken, hollow and scale the mesh, and the size that it then has."""

from mcubes_gpu.flags import values
from mcubes_gpu.viewer.sections import FOR_PRINTING
from mcubes_gpu.viewer.session import Session

from . import widgets

_HINTS = {"offset": "such as 0.5 or -1", "hollow": "the wall, such as 2", "scale": "2, or 80mm"}


def draw(session: Session) -> None:
    state = session.state
    for name in FOR_PRINTING:
        typed = widgets.typed_length(name, getattr(state.options.filters, name), _HINTS[name])
        if typed is not None:
            with state.reporting():
                state.refilter(**{name: values.length(typed) if typed.strip() else None})
    if (result := state.finisher.result) and result.size:
        widgets.text(result.size, widgets.DIM)
