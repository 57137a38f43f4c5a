import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as the passerby command does

import pytest
from filelock import FileLock
from hypothesis import settings

from passerby.cli.demo import sample_cameras
from passerby.inference.library import Library
from passerby.inference.networks import Networks
from passerby.inference.sessions import Runtime
from tests.rig.site import Site
from tests.rig.weights import CACHE, STANDARD, fetch_weights

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def one_at_a_time(job="models"):
    """Test processes share the cache."""
    CACHE.mkdir(parents=True, exist_ok=True)
    return FileLock(CACHE / f"{job}.lock")


@pytest.fixture(scope="session")
def library():
    with one_at_a_time():
        return Library(CACHE, fetch_weights())


@pytest.fixture(scope="session")
def networks(library):
    """The standard models. A test that starts `passerby` asks for this too, so that they are exported."""
    with one_at_a_time():
        return Networks(library.provide(STANDARD), Runtime("cpu"))


@pytest.fixture(scope="session")
def clips():
    """The sample clip as the cameras `west` and `east`: 79.5 s at 10 frames a second."""
    with one_at_a_time("clips"):
        return {path.stem: path for path in sample_cameras(CACHE)}


@pytest.fixture
def new_site(tmp_path, networks):
    sites = []

    def make(**settings):
        sites.append(Site(tmp_path / f"data{len(sites)}", networks, **settings))
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def site(new_site):
    """Calibrated on two dozen strangers."""
    made = new_site()
    made.calibrate()
    return made
