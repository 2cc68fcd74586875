import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def render(command):
    def picture(*words, said=""):
        status, _, err = command("render", *words, "-o", "a.png")
        assert (status, bool(err)) == (0, bool(said)), err
        assert said in err
        return np.asarray(Image.open("a.png")).astype(int)

    return picture
