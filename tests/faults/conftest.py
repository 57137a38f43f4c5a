import pytest

from tests.faults.cluster import Cluster


@pytest.fixture
def cluster(tmp_path, networks):
    with Cluster(tmp_path, networks.encoders) as started:
        yield started
