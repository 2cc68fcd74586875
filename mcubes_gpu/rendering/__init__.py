"""Drawing surfaces and meshes.

    Subject -> Scene -> drawables -> Picture -> RenderTarget

`animation` takes this way for pictures and movies, and the viewer takes it for its window.
"""
