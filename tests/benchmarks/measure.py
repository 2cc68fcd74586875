"""Timing things in turn, and printing Markdown tables."""

import statistics
import time


def in_turn(contenders, repeats=7):
    """Each contender's median time in ms. It is given the repeat number, -1 to warm up."""
    times = {name: [] for name in contenders}
    for repeat in range(-1, repeats):
        for name, work in contenders.items():
            begun = time.perf_counter()
            work(repeat)
            times[name].append(1000 * (time.perf_counter() - begun))
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def table(rows):
    """`rows` are dicts. The first one's keys are the columns."""
    print(f"\n| {' | '.join(rows[0])} |\n|{'---|' * len(rows[0])}")
    for row in rows:
        print(f"| {' | '.join(_cell(row.get(column)) for column in rows[0])} |", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else value
