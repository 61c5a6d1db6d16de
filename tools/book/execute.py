"""Run the lessons on all cores, into the cache that MyST-NB reads."""

import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import version
from pathlib import Path

import nbformat
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from myst_nb.core.read import is_myst_markdown_notebook, read_myst_markdown_notebook
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from knnb_course.kernels import use_socket_files
from tools.book import prerender
from tools.practice import editable_cells
from tools.practice.cache import compute_digest

LIBRARIES = ("matplotlib", "numpy", "pandas", "pillow", "scikit-learn", "scipy")
KERNEL_SOURCES = ("tools/book/prerender.py", "tools/book/prose.py")  # these shape the outputs too
KERNEL_ARGUMENTS = [
    "--log-level=ERROR",
    f"--ext={prerender.__name__}",
    "--InteractiveShellApp.reraise_ipython_extension_failures=True",
]


def prepare_cache_directory(root: Path, build: Path) -> Path:
    """The cache for today's knnb and libraries. Caches for any others are deleted.

    jupyter-cache looks only at a notebook's own code, and would show stale figures after an edit
    to the package.
    """
    sources = [*sorted((root / "knnb").rglob("*")), *(root / name for name in KERNEL_SOURCES)]
    paths = [path for path in sources if path.is_file() and "__pycache__" not in path.parts]
    paths += editable_cells.SOURCE_FILES
    names = [path.name for path in paths]
    digest = compute_digest([sys.version, *map(version, LIBRARIES), *names, *paths])
    cache_directory = build / "executed" / digest
    for other in set(cache_directory.parent.glob("*")) - {cache_directory}:
        shutil.rmtree(other)
    return cache_directory


def execute_pages(
    root: Path, pages: list[str], cache_directory: Path, timeout: int
) -> dict[str, NotebookNode]:
    """Return each page that is a notebook, with its outputs, running those whose code changed."""
    cache = get_cache(cache_directory)
    executed, stale = {}, {}
    for page in pages:
        text = (root / f"{page}.md").read_text(encoding="utf-8")
        if is_myst_markdown_notebook(text):
            notebook = read_myst_markdown_notebook(text, add_source_map=True)
            try:
                executed[page] = cache.merge_match_into_notebook(notebook)[1]
            except KeyError:
                stale[page] = notebook

    environment = os.environ | {
        prerender.FRAMES_VARIABLE: str(cache_directory / "frames"),
        "PYTHONPATH": str(root),
        "OMP_NUM_THREADS": "1",  # the cores are shared out by lesson instead
        "OPENBLAS_NUM_THREADS": "1",
    }

    def run_notebook(notebook: NotebookNode) -> float:
        start = time.monotonic()
        client = NotebookClient(notebook, timeout=timeout, record_timing=False, startup_timeout=180)
        client.coalesce_streams = True  # or a slow print can break across two lines
        client.extra_arguments = list(KERNEL_ARGUMENTS)
        client.on_cell_execute = editable_cells.make_recording_hook(client, cache_directory)
        client.execute(env=environment, cwd=root / "chapters")
        return time.monotonic() - start

    use_socket_files()
    failures = []
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        running = {pool.submit(run_notebook, notebook): page for page, notebook in stale.items()}
        for done in as_completed(running):
            page = running[done]
            try:
                print(f"Ran {page} in {done.result():.0f} s", flush=True)
            except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
                failures.append(f"{page}.md: {error}")
                continue
            executed[page] = stale[page]
            bundle = CacheBundleIn(nbformat.from_dict(stale[page]), page)
            cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)
    if failures:
        # Not an Exception, which Sphinx would bury under three tracebacks of its own.
        raise SystemExit(strip_ansi("\n".join(failures)))
    return executed
