"""Run every test of answers twice: with acceleration enabled, and with only the definitions."""

import pytest

from knnb._accelerated import enabled


@pytest.fixture(
    scope="module", autouse=True, params=[True, False], ids=["accelerated", "definition"]
)
def acceleration(request):
    with enabled.set(request.param):
        yield
