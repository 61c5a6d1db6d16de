"""Everything that exists only for speed. It changes no answer, and no lesson depends on it.

A model makes one guarded call, into ``neighbors`` or ``bayes``, and runs its definition when that
would not pay. To run only the definitions, set the environment variable ``KNNB_ACCELERATE=0``.
"""

import os
from contextvars import ContextVar

enabled = ContextVar("enabled", default=os.environ.get("KNNB_ACCELERATE") != "0")
is_enabled = enabled.get
