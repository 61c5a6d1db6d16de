"""Fresh Python environments, isolated from the checkout."""

import json
import os
import shutil
import subprocess
import sys

from uv import find_uv_bin

from knnb_course import kernels
from knnb_course.sandbox.environment import PINS_PATH, install_environment


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=1200, **options)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-3000:]
    return result.stdout


class Environment:
    """With Colab's versions or with the newest, and able to run nbval. It starts without knnb."""

    def __init__(self, directory, uses_colab_versions):
        self.uses_colab_versions = uses_colab_versions
        self.python = directory / "bin/python"
        if uses_colab_versions:
            install_environment(directory)
        else:
            run(find_uv_bin(), "venv", "--no-project", "--python", sys.executable, directory)
        self.install_packages("pip", "nbval", *(["-r", PINS_PATH] if uses_colab_versions else []))
        shutil.copy(kernels.__file__, next(directory.glob("lib/*/site-packages")))
        excluded_prefixes = ("PYTHON", "PYTEST", "JUPYTER", "KNNB", "MPL", "VIRTUAL_ENV")
        self.variables = {
            k: v for k, v in os.environ.items() if not k.startswith(excluded_prefixes)
        }
        self.variables |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        self.variables["PATH"] = f"{self.python.parent}{os.pathsep}{os.environ['PATH']}"

    def install_packages(self, *arguments):
        run(find_uv_bin(), "pip", "install", "--python", self.python, *arguments)

    def run(self, *arguments, cwd):
        return run(self.python, *arguments, cwd=cwd, env=self.variables)

    def list_versions(self):
        output = run(find_uv_bin(), "pip", "list", "--python", self.python, "--format", "json")
        return {package["name"]: package["version"] for package in json.loads(output)}

    def run_nbval(self, notebook, directory):
        """Run every cell of a copy of the notebook in `directory`."""
        shutil.copy(notebook, directory)
        options = ["--nbval-lax", "--nbval-current-env", "--nbval-kernel-startup-timeout=180"]
        options += ["-p", "kernels"]
        return self.run(
            "-m", "pytest", "-x", "-c", os.devnull, "--rootdir=.", *options, cwd=directory
        )
