"""Split work into batches, so that memory never grows as queries × training rows."""

from inspect import unwrap

from sklearn import utils

CHUNK_SIZE = 2**16  # array elements in a batch that should stay in the CPU cache
MAX_PAIR_COUNT = 2**18  # (query, training row) pairs in a batch

gen_batches = unwrap(utils.gen_batches)  # without its slow argument validation


def make_slices(count: int, batch_size: float) -> list[slice]:
    """Split ``range(count)`` into slices of ``batch_size`` items, and at least one item."""
    return list(gen_batches(count, max(1, int(batch_size))))
