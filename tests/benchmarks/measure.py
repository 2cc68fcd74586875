"""Timing things in turn, and printing Markdown tables."""

import contextlib
import math
import statistics
import subprocess
import sys
import time

import psutil

SAYS = "> "  # before what a child process reports, since drivers print too
NO_SHADER_CACHE = {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0"}  # and NVIDIA


def in_turn(contenders, repeats=7, seconds=math.inf):
    """Each contender's median time in ms. It is given the repeat number, -1 to warm up.

    The repeats end early once they have taken `seconds`.
    """
    times = {name: [] for name in contenders}
    for repeat in range(-1, repeats):
        for name, work in contenders.items():
            begun = time.perf_counter()
            work(repeat)
            times[name].append(1000 * (time.perf_counter() - begun))
        if sum(sum(taken[1:]) for taken in times.values()) > 1000 * seconds:
            break
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def process(*words):
    """Run Python with these words. Gives its peak memory in MB."""
    child = subprocess.Popen([sys.executable, *map(str, words)], stdout=subprocess.DEVNULL)
    peak, watched, begun = 0, psutil.Process(child.pid), time.monotonic()
    while child.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, watched.memory_info().rss)
        time.sleep(0.002 if time.monotonic() < begun + 2 else 0.02)
    assert child.returncode == 0
    return peak / 1e6


def timed_process(*words):
    """(seconds, peak MB) of one run."""
    begun = time.perf_counter()
    peak = process(*words)
    return time.perf_counter() - begun, peak


def table(rows):
    """`rows` are dicts. The first one's keys are the columns."""
    print(f"\n| {' | '.join(rows[0])} |\n|{'---|' * len(rows[0])}")
    for row in rows:
        print(f"| {' | '.join(_cell(row.get(column)) for column in rows[0])} |", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else value
