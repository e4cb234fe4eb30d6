import pytest

from mlpstudio.comparison import WorkerPool


@pytest.fixture(autouse=True)
def no_shared_pool(monkeypatch):
    """So that these tests leave no process or thread to those that follow."""
    monkeypatch.setattr("mlpstudio.workers.pool.USUAL_WORKERS", 1)


@pytest.fixture(scope="module")
def pool():
    with WorkerPool(2) as workers:
        workers.warm()
        yield workers
