"""The sections that the panel has for a source, and those of them that it opens on."""

from mcubes_gpu.rendering.slicing.slicer import holds_labels
from mcubes_gpu.sources.splatting import ParticleSource
from mcubes_gpu.viewer.state import ViewerState

_OPEN = {
    "meshes": ("Meshes", "Style"),
    "mesh file": ("Source", "Clean and simplify", "Print"),
    "labels": ("Labels", "Slices"),
    "volume": ("Surface", "Slices"),
    "particles": ("Source", "Surface", "Style"),
    "field": ("Source", "Surface", "Mode"),
}
_LACKING = {"labels": ("Meshes",), "mesh file": ("Surface", "Labels", "Meshes", "Crop", "Mode")}
FOR_PRINTING = ("offset", "hollow", "scale")


def kind_of(state: ViewerState) -> str:
    if not state.has_source:
        return "meshes"
    if state.options.keeps_mesh:
        return "mesh file"
    if holds_labels(state.live.request):
        return "labels"
    if isinstance(state.source, ParticleSource):
        return "particles"
    return "field" if state.source.has_resolution else "volume"


def sections_for(state: ViewerState) -> dict[str, bool]:
    """List the sections in order. One starts open if it suits the source, or an option needs it."""
    kind, options, style = kind_of(state), state.options, state.style
    is_colored = options.filters.color_by is not None
    printing = sum(getattr(options.filters, name) is not None for name in FOR_PRINTING)
    is_cleaned = len(options.filters.steps) > is_colored + printing + bool(options.filters.smooth)
    is_needed = {
        "Source": state.has_time,
        "Surface": state.has_source and not options.labels,
        "Labels": False,
        "Meshes": False,
        "Slices": style.slicing.shown,
        "Crop": options.source.crop,
        "Clean and simplify": is_cleaned,
        "Print": printing,
        "Colour by a field": is_colored,
        "Mode": False,
        "Style": style.clip or state.scene.atoms(style.atoms),
        "Export": True,
    }
    if kind == "meshes":
        titles = ["Source", "Meshes", "Style", "Export"]
    else:
        lacking = _LACKING.get(kind, ("Meshes", "Labels"))
        titles = [title for title in is_needed if title not in lacking]
    return {title: title in _OPEN[kind] or bool(is_needed[title]) for title in titles}
