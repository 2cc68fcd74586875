import numpy as np
import pytest


@pytest.fixture
def ctx(device):
    return device.ctx


@pytest.fixture
def drawn(ctx):
    """Draw a surface into floats, and give them as (y, x, 4). Alpha is 0 where nothing fell."""
    size = (128, 128)
    target = ctx.framebuffer(ctx.renderbuffer(size, dtype="f4"), ctx.depth_renderbuffer(size))

    def draw(surface, *arguments, **keywords):
        target.use()
        target.clear()
        surface.draw(*arguments, **keywords)
        return np.frombuffer(target.read(components=4, dtype="f4"), "f4").reshape(*size, 4)

    return draw
