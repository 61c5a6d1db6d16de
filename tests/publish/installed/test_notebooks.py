"""Every published notebook runs from an empty directory, against the installed wheel."""

import pytest

from tests.publish.installed.environments import Environment
from tools.publish.wheel import ROOT, get_wheel_path

# Listed from the sources, so that a notebook that the build left out is a failure.
NOTEBOOKS = [
    f"{directory}/{path.stem}"
    for directory in ("chapters", "exercises")
    for path in sorted(ROOT.glob(f"{directory}/[0-9][0-9]-*.md"))
]
# A notebook draws only the starting states, and the book draws the rest on a newer matplotlib.
DRAW_ALL_STATES = f"""
def _patch_display():
    from pathlib import Path
    from runpy import run_path
    from knnb.viz import Explorer

    prerender_explorer = run_path({str(ROOT / "tools/book/prerender.py")!r})["prerender_explorer"]
    display_live = Explorer._ipython_display_

    def display_after_prerendering(explorer):
        prerender_explorer(explorer, Path("frames"))
        display_live(explorer)

    Explorer._ipython_display_ = display_after_prerendering

_patch_display()
"""


@pytest.fixture(scope="session", params=["current", "colab"])
def environment(request, tmp_path_factory, built):
    environment = Environment(tmp_path_factory.mktemp(request.param), request.param == "colab")
    environment.install_packages(built / get_wheel_path())
    return environment


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_run_all(environment, built, tmp_path, monkeypatch, name):
    checks_all_states = environment.uses_colab_versions and name.startswith("chapters/")
    if checks_all_states:
        (tmp_path / "startup.py").write_text(DRAW_ALL_STATES)
        monkeypatch.setitem(environment.variables, "PYTHONSTARTUP", str(tmp_path / "startup.py"))
    versions_before = environment.list_versions()
    environment.run_nbval(built / f"notebooks/{name}.ipynb", tmp_path)
    # A problem set may add its checker, but a version that changed would make Colab restart.
    assert versions_before.items() <= environment.list_versions().items()
    assert any(tmp_path.glob("frames/*.webp")) == checks_all_states
