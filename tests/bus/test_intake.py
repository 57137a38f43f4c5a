"""From the bus into the gallery, when the gallery objects."""

import time

import pytest

from passerby.bus.local import LocalBus
from passerby.config import Settings
from passerby.errors import StorageError
from passerby.gallery import sightings
from passerby.gallery.database import Database
from passerby.hub.hub import Hub
from passerby.hub.intake import Intake
from tests.rig.crowd import SMALL, Crowd


@pytest.mark.parametrize("fault", [ValueError, StorageError, MemoryError])
def test_only_a_report_that_is_itself_at_fault_is_given_up(tmp_path, monkeypatch, fault):
    hub, bus, crowd, save = Hub(Database(tmp_path), SMALL, Settings()), LocalBus(), Crowd(), sightings.save
    intake, reports = Intake(hub, bus), [crowd.tracklet(person, start_s=time.time()) for person in range(9)]

    def fail_on_the_fifth(db, saved, *more):
        if reports[4].id in [report.id for report in saved]:
            raise fault
        save(db, saved, *more)

    bus.publish(reports)
    monkeypatch.setattr(sightings, "save", fail_on_the_fifth)
    if fault is not ValueError:
        with pytest.raises(fault):
            intake.take(0)
        monkeypatch.undo()
    intake.take(0)

    refused = reports[4:5] if fault is ValueError else []
    with hub.database.reading() as db:
        assert [seen.id for seen in sightings.find(db)] == [report.id for report in reports if report not in refused]
    assert (bus.health().waiting, bus.health().dead_letters) == (0, len(refused))
