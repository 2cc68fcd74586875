"""The library keeps to its caller's thread, and leaves the rest of the process alone."""

import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import mrcfile
import numpy as np
import pytest
import tifffile

import mcubes_gpu as mc
from mcubes_gpu.core import quietly
from tests.formats.dicom_files import save_series
from tests.oracle import dot, noise


def test_loading_from_several_threads_leaves_the_warning_filters_alone(tmp_path):
    axes = "".join(f"30 {x} {y} {z}\n" for x, y, z in np.eye(3))
    (tmp_path / "a.cube").write_text(f"\n\n0 0 0 0\n{axes}" + "1.5 " * 27_000)
    mrcfile.write(tmp_path / "a.mrc", dot())
    save_series(tmp_path / "ct", dot("i2"))
    np.savetxt(tmp_path / "a.xyz", noise((999, 3)))
    volumes = [tmp_path / name for name in ("a.cube", "a.mrc", "ct")]
    list(map(mc.Volume.load, volumes))  # which imports the libraries
    filters, before = warnings.filters, list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(mc.Volume.load, volumes * 40))
        list(pool.map(mc.Particles, [tmp_path / "a.xyz"] * 40))
    assert warnings.filters is filters and filters == before


def test_hushing_a_library_hushes_no_other_thread():
    with warnings.catch_warnings(record=True, action="always") as heard, quietly():
        warnings.warn("here", stacklevel=1)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(warnings.warn, "there").result()
    assert [str(one.message) for one in heard] == ["there"]


def test_a_warning_names_the_callers_line():
    with pytest.warns(UserWarning, match="--time is ignored.*--timepoint") as heard:
        mc.extract(dot(), time=2)
    assert heard[0].filename == __file__


@pytest.mark.parametrize("options", [{"resolution": 272}, {"resolution": 20, "brick": 8}])
def test_a_function_runs_on_its_callers_thread(options):
    threads = set()

    def field(x, y, z):
        threads.add(threading.get_ident())
        return x

    assert len(mc.extract(field, 0.01, **options).faces)
    with mc.Isosurface(field, resolution=8) as surface:
        surface.level = 0.3
        surface.mesh()
    assert threads == {threading.get_ident()}


@pytest.mark.parametrize("warm", [False, True])
def test_a_thread_that_outlives_the_main_one_gets_its_mesh(tmp_path, warm):
    tifffile.imwrite(tmp_path / "a.tif", noise((9, 99, 99)), compression="zlib")
    script = f"""
import threading, numpy, mcubes_gpu as mc
if {warm}: mc.extract("sphere", resolution=4)
def late():
    threading.main_thread().join()
    with open("said", "w") as said:  # as a driver may print too
        print(mc.extract("sphere", resolution=9, smooth=1).largest().is_watertight, file=said)
        print(mc.extract("a.tif", closed=True, brick=50).is_watertight, file=said)
threading.Thread(target=late).start()
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert ((tmp_path / "said").read_text().split(), done.stderr) == (["True", "True"], "")
