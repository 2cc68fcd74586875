"""Run the command line, and count the panel's layouts, so that a test can wait for them.

The file that LAYOUTS names gains a byte for each layout that leaves no event in ImGui's queue.
"""

import os

from imgui_bundle import imgui

from mcubes_gpu.cli import main


def render_and_count(render=imgui.render):
    render()
    if not len(imgui.get_current_context().input_events_queue):
        layouts.write(b".")


if __name__ == "__main__":
    imgui.render = render_and_count
    with open(os.environ["LAYOUTS"], "ab", buffering=0) as layouts:
        raise SystemExit(main())
