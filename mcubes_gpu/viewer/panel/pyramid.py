"""The inspector's column."""

from imgui_bundle import imgui

from mcubes_gpu.viewer.inspector import MAP_SIDE, MAX_TIERS, Inspector, Traversal
from mcubes_gpu.viewer.session import Session

from . import widgets

_COLUMNS = 5


def draw(session: Session, heat_maps: imgui.ImTextureRef) -> None:
    inspector = session.display.inspector
    shown, still_open = imgui.collapsing_header(
        "The HistoPyramid", True, imgui.TreeNodeFlags_.default_open
    )
    inspector.is_open = bool(still_open)
    if shown:
        widgets.text(
            "Each node sums five below it. The lowest tier counts the triangles in each word of "
            "31 cells. Here is each tier, seen along the rows of words. Click one:",
            widgets.DIM,
        )
        _tiers(inspector, heat_maps)
        nodes = inspector.tier_sizes[inspector.tier]
        words = f"colour by the {nodes:,} nodes of tier {inspector.tier}"
        inspector.coloring = imgui.checkbox(f"{words}###colour", inspector.coloring)[1]
        if inspector.coloring and session.state.style.mode != "histopyramid":
            widgets.text("Only the histopyramid mode knows a triangle's node.", widgets.ALARM)
        last = min(max((session.display.readings.triangles or 1) - 1, 0), 2**30 - 1)
        imgui.set_next_item_width(-1)
        inspector.triangle = imgui.slider_int(
            "##triangle", inspector.triangle, 0, last, "triangle %d"
        )[1]
        if inspector.traversal is not None:
            _traversal(inspector.traversal)


def _tiers(inspector: Inspector, heat_maps: imgui.ImTextureRef) -> None:
    white = imgui.get_color_u32(imgui.Col_.text)
    for tier, nodes in enumerate(inspector.tier_sizes):
        if tier % _COLUMNS:
            imgui.same_line()
        corners = (tier / MAX_TIERS, 1), ((tier + 1) / MAX_TIERS, 0)
        imgui.image(heat_maps, (MAP_SIDE + 4, MAP_SIDE + 4), *corners)
        imgui.set_item_tooltip(f"tier {tier}: {nodes:,} nodes")
        if imgui.is_item_clicked():
            inspector.tier = tier
        pen, corner = imgui.get_window_draw_list(), imgui.get_item_rect_min()
        pen.add_text((corner.x + 3, corner.y), white, str(tier))
        if tier == inspector.tier:
            pen.add_rect(corner, imgui.get_item_rect_max(), white, thickness=2)


def _traversal(traversal: Traversal) -> None:
    if imgui.begin_table("traversal", 4, imgui.TableFlags_.sizing_fixed_fit):
        for heading in ("tier", "node", "rank", "its children's triangles"):
            imgui.table_next_column()
            imgui.text_disabled(heading)
        for tier, step in enumerate(traversal.steps):
            for number in (tier, step.node, step.rank):
                imgui.table_next_column()
                imgui.text(str(number))
            imgui.table_next_column()
            for child, total in enumerate(step.children):
                color = widgets.ACCENT if child == step.chosen else widgets.DIM
                imgui.text_colored(color, str(total))
                imgui.same_line()
        imgui.end_table()
    widgets.text(
        f"Word {traversal.word}, rank {traversal.rank_in_word}. Cell {traversal.cell}, marked in "
        f"white, has case {traversal.case}: this is triangle {traversal.rank_in_cell + 1} of its "
        f"{traversal.triangles_in_cell}."
    )
