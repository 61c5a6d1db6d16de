"""Time knnb and a peer alternately, check that they agree, and print Markdown tables.

A group starts a table with ``print_header``, then calls ``compare_with_peer`` for each workload, or
``print_row`` for its own measurements.
"""

import os
import platform
import statistics
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

type Timing = tuple[float, Any]  # median seconds, and a result whose type varies by workload


def compare_with_peer[T](
    name: str,
    ours: Callable[[], T],
    peer: Callable[[], T],
    check: Callable[[T, T], object],
    target: float | None,
) -> float:
    """Print one row, and return the peer's time divided by ours.

    ``check(our_result, peer_result)`` must raise, or return False, if they disagree.
    """
    (our_time, our_result), (peer_time, peer_result) = time_interleaved(ours, peer)
    is_equal = check(our_result, peer_result)
    if is_equal is not None and not is_equal:
        raise AssertionError(f"{name}: the results differ")
    ratio = peer_time / our_time
    print_row(
        name,
        format_duration(our_time),
        format_duration(peer_time),
        f"{ratio:.3g}x",
        format_target(ratio, target),
    )
    return ratio


def time_interleaved(*workloads: Callable[[], object], seconds: float = 1.0) -> list[Timing]:
    """Run the workloads alternately for about ``seconds``; return each median time and result."""
    times: list[list[float]] = [[] for _ in workloads]
    results: list[object] = [None] * len(workloads)
    start = time.perf_counter()
    # Three rounds at least, unless one round is so long that noise hardly matters.
    while time.perf_counter() - start < (seconds if len(times[0]) >= 3 else 4 * seconds):
        for i, workload in enumerate(workloads):
            # After threaded work, OpenBLAS and OpenMP keep their threads spinning for a moment,
            # which would take a core from the next workload.
            time.sleep(0.1)
            batch_start, call_count = time.perf_counter(), 0
            while time.perf_counter() - batch_start < 0.03:
                results[i], call_count = workload(), call_count + 1
            times[i].append((time.perf_counter() - batch_start) / call_count)
    return [(statistics.median(t), result) for t, result in zip(times, results, strict=True)]


def print_header(title: str, peer: str = "Peer") -> None:
    """Start a table."""
    print(f"\n### {title}\n")
    print_row("Work", "knnb", peer, "Ratio", "Target")
    print_row("---", "---:", "---:", "---:", "---")


def print_row(*cells: str) -> None:
    """Print the cells: work, our figure, the peer's, the ratio and the target."""
    print("| " + " | ".join(cells) + " |", flush=True)


def print_geometric_mean(
    ratios: list[float], target: float | None, name: str = "Geometric mean"
) -> None:
    """Print a table's summary row."""
    mean = statistics.geometric_mean(ratios)
    print_row(f"**{name}**", "", "", f"**{mean:.1f}x**", format_target(mean, target))


def format_target(ratio: float, target: float | None) -> str:
    """Format ``target``, and mark it if ``ratio`` is below it."""
    return "" if target is None else f"{target:g}x" + ("" if ratio >= target else " (missed)")


def format_duration(seconds: float) -> str:
    """Format ``seconds`` to three significant digits, in s, ms or µs."""
    unit, size = (
        ("s", 1) if seconds >= 0.9995 else ("ms", 1e-3) if seconds >= 9.995e-4 else ("µs", 1e-6)
    )
    return f"{seconds / size:.3g} {unit}"


def describe_hardware() -> str:
    """Describe the machine and the libraries."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.split(":")[1].strip() for line in lines if line.startswith("model name"))
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "scikit-learn"))
    return (
        f"{next(names, platform.machine())}, {os.process_cpu_count()} cores; "
        f"Python {platform.python_version()}, {libraries}."
    )
