import gc

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings

from passo.web.site import create_app
from scripts.build_assets import rebuild_stale_assets

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_sessionstart():
    """Under xdist the controller runs this before it starts the workers, which then find nothing stale."""
    rebuild_stale_assets()


def pytest_collection_finish():
    """Use the server's GC settings: the default thresholds rescan the libraries and recorded steps too often."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 50)


@pytest.fixture(scope="module")
def client():
    with TestClient(create_app()) as client:
        yield client
