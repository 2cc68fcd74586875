"""Drawing surfaces and meshes.

    Subject -> Scene -> drawables -> Picture -> RenderTarget

`animation` follows this path for pictures and movies, and the viewer for its window.
"""
