"""Export, the screenshot, and the command line."""

import os
from pathlib import Path

from imgui_bundle import imgui

from mcubes_gpu.core import printable
from mcubes_gpu.formats.meshes import WRITERS
from mcubes_gpu.viewer import export
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import ViewerState

from . import widgets


class ExportSection:
    def __init__(self) -> None:
        self._suggested = self._name = ""
        self._asking = False

    def draw(self, session: Session) -> None:
        state = session.state
        self._export(state)
        if state.style.clip is not None:
            widgets.text("The clip plane cuts only the picture, not the export.", widgets.DIM)
        widgets.key_buttons(session, {"Screenshot": "S", "Copy command": "C"})
        imgui.set_next_item_width(-1)
        verbs = ["view", "render", "export"]
        session.verb = verbs[imgui.combo("##verb", verbs.index(session.verb), verbs)[1]]
        widgets.text(export.command_line(state, session.verb) or "", widgets.DIM)

    def _export(self, state: ViewerState) -> None:
        if (suggested := printable(export.suggested_mesh_name(state))) != self._suggested:
            self._suggested = self._name = suggested
        edited, self._name = imgui.input_text("##file", self._name)
        imgui.set_item_tooltip(" ".join(WRITERS))
        imgui.same_line()
        path = Path(os.path.expanduser(self._name))
        wanted, overwrite = imgui.button("Export##not the header", (-1, 0)), False
        self._asking = (wanted or (self._asking and not edited)) and os.path.isfile(path)
        if self._asking:
            widgets.text("That file exists.", widgets.ALARM)
            imgui.same_line()
            wanted = overwrite = imgui.button("Replace it")
            imgui.same_line()
            self._asking = not imgui.button("Keep it") and not overwrite
        if wanted:
            with state.reporting():
                export.save_mesh(state, path, overwrite)
