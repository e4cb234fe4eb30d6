"""How many threads the matrix products may use."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

from threadpoolctl import ThreadpoolController

# Below this many multiplications per pass a second thread gains nothing, and it slows training
# fifty-fold whenever another program takes its core.
WORTH_THREADS = 8_000_000


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def single_thread() -> AbstractContextManager[object]:
    """Takes effect at once, and lasts until the context is left."""
    limit: AbstractContextManager[object] = _controller().limit(limits=1)
    return limit


def threads_for(multiplications: int) -> AbstractContextManager[object]:
    return nullcontext() if multiplications >= WORTH_THREADS else single_thread()
