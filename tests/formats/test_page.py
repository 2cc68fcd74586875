"""The web page and the notebook's view, in a real browser."""

import io
import json
import os
import time

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.by import By

import mcubes_gpu as mc
from mcubes_gpu import notebook
from mcubes_gpu.formats.meshes import html
from tests.pictures import ball, box_around

pytestmark = pytest.mark.one_driver
FLAGS = """headless window-size=500,500 use-angle=swiftshader enable-unsafe-swiftshader disable-quic
    no-first-run disable-background-networking disable-component-update disable-sync"""
HOSTILE = "</script><img src=x onerror=\"document.title='run'\"> $names $B64GLTF & \\1"


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path):
        """Load a page, and return its picture once more than its lettering is drawn."""
        self.driver.get("about:blank")
        for kind in ("performance", "browser"):
            self.driver.get_log(kind)
        self.driver.get(path.as_uri())
        return self.until(lambda seen: is_drawn(seen).mean() > 0.03)

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition(seen := self.picture()):
            assert time.monotonic() < deadline, self.driver.get_log("browser")
        return seen

    def picture(self):
        image = Image.open(io.BytesIO(self.driver.get_screenshot_as_png()))
        return np.asarray(image.convert("RGB")).astype(int)

    def drag(self, start, right):
        actions = webdriver.ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(*start)
        actions.click_and_hold()
        for _ in range(4):
            actions.move_by_offset(right // 4, 0).pause(0.05)
        actions.release().perform()

    def requests(self):
        events = (
            json.loads(one["message"])["message"] for one in self.driver.get_log("performance")
        )
        sent = (one["params"] for one in events if one["method"] == "Network.requestWillBeSent")
        return {url for one in sent if not (url := one["request"]["url"]).startswith("data:")}

    def errors(self):
        return [one for one in self.driver.get_log("browser") if one["level"] == "SEVERE"]


@pytest.fixture(scope="module")
def browser(program):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # the sandbox refuses to run as root
    for flag in FLAGS.split() + ["no-sandbox"] * is_root:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield Browser(driver)


def is_drawn(seen):
    return seen.min(axis=2) < 240


def where(seen, channel):
    """The pixels in which one channel far exceeds the others, away from the list of names."""
    found = seen[..., channel] > np.delete(seen, channel, axis=2).max(axis=2) + 50
    found[:70, :200] = False
    return found


def test_it_draws_a_drag_turns_it_and_it_asks_for_no_url(browser, tmp_path):
    pair = {"left": ball(1, (-1.5, 0, 0)).styled(color="red"), "right": ball(1, (1.5, 0, 0))}
    mc.save({**pair, "right": pair["right"].styled(color="blue")}, path := tmp_path / "a.html")
    seen = browser.open(path)
    red, blue = (np.nonzero(where(seen, channel))[1].mean() for channel in (0, 2))
    assert red < seen.shape[1] / 2 < blue
    browser.drag((150, 200), 200)
    browser.until(lambda now: abs(now - seen).mean() > 5)
    assert browser.requests() == {path.as_uri()}
    assert not browser.errors()


@pytest.mark.slow
def test_an_inner_surface_shows_through_and_a_box_hides_it(browser, tmp_path):
    outer, inner = ball(1).styled(color="blue", opacity=0.2), ball(0.5).styled(color="red")
    mc.save({"skin": outer, "core": inner}, path := tmp_path / "a.html")
    seen = browser.open(path)
    skin, core = (np.ptp(box_around(where(seen, channel))[::2]) for channel in (2, 0))
    assert core / skin == pytest.approx(0.5, abs=0.04)
    browser.driver.find_elements(By.CSS_SELECTOR, "#names input")[1].click()
    assert where(browser.until(lambda now: not where(now, 0).any()), 2).any()


@pytest.mark.slow
@pytest.mark.parametrize(("unit", "offset", "up"), [("angstrom", 0, "z"), ("km", 5e6, "y")])
def test_any_size_and_place_fills_the_view_upright_with_its_fields_colours(
    browser, tmp_path, unit, offset, up
):
    plain = ball()
    mesh = mc.Mesh(plain.vertices.astype(float) + offset, plain.faces, unit=unit, up=up)
    heights = plain.vertices[:, "xyz".index(up)]
    mesh.colored_by(heights, colormap="bwr", title="Height").save(path := tmp_path / "a.html")
    seen = browser.open(path)
    assert "Height" in browser.driver.find_element(By.ID, "bars").text
    above_the_bar = seen[:-70]
    red, blue = (np.nonzero(where(above_the_bar, channel))[0].mean() for channel in (0, 2))
    assert red < blue - 0.2 * len(seen)


@pytest.mark.slow
def test_a_colour_is_close_to_that_of_a_picture(browser, tmp_path):
    (mesh := ball().styled(color=(0.8, 0.5, 0.2))).save(path := tmp_path / "a.html")
    both = browser.open(path), np.asarray(mc.render(mesh, size=(65, 65), background="white"))
    in_page, in_picture = (np.median(seen[is_drawn(seen)], axis=0) for seen in both)
    np.testing.assert_allclose(in_page, in_picture, atol=15)


@pytest.mark.slow
def test_names_stay_text(browser, tmp_path):
    mesh = ball().colored_by("z", title=HOSTILE).styled(name=HOSTILE)
    mesh.save(path := tmp_path / "a.html")
    browser.open(path)
    driver = browser.driver
    assert driver.title == HOSTILE
    for part in ("#names label", "figcaption"):
        assert driver.find_element(By.CSS_SELECTOR, part).get_attribute("textContent") == HOSTILE
    assert not driver.find_elements(By.TAG_NAME, "img") and not browser.errors()


@pytest.mark.slow
def test_a_notebook_shows_the_same_view(browser, tmp_path):
    from IPython.core.formatters import DisplayFormatter

    shown, _ = DisplayFormatter().format(
        ball().colored_by("x", colormap="bwr").styled(name=HOSTILE)
    )
    assert {"text/html", "image/png"} <= shown.keys()
    (path := tmp_path / "cell.html").write_text(shown["text/html"], encoding="utf-8")
    seen = browser.open(path)
    browser.drag((150, 200), 200)
    browser.until(lambda now: abs(now - seen).mean() > 3)
    assert browser.requests() == {path.as_uri()}


def test_what_is_too_large_for_a_page_or_a_notebook_says_so(monkeypatch, tmp_path):
    monkeypatch.setattr(html, "MAX_GLB_BYTES", 1000)
    monkeypatch.setattr(notebook, "_MAX_NOTEBOOK_FACES", 10)
    with pytest.raises(mc.Error, match="Simplify"):
        ball().save(tmp_path / "a.html")
    assert not list(tmp_path.iterdir())
    with pytest.warns(UserWarning, match="still picture"):
        assert ball()._repr_html_() is None
    assert mc.Mesh([], [])._repr_html_() is None
