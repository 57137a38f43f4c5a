from contextlib import closing

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st

from passerby import codec
from passerby.errors import PasserbyError
from passerby.gallery import schema
from passerby.gallery.database import Database
from passerby.gallery.export import stored_walks
from tests.rig.crowd import Crowd


def test_the_migrations_make_the_schema(tmp_path):
    with closing(Database(tmp_path)) as database, database.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), schema.metadata) == []
        assert [db.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("secure_delete", "auto_vacuum")] == [1, 2]


@given(st.integers(0, 8), st.booleans(), st.booleans())
def test_a_tracklet_survives_packing(crops, gait, ended):
    before = Crowd().tracklet(1, start_s=1.8e9, crops=crops, gait=gait, ended=ended, changes=":infrared", follows="x")
    after = codec.unpack(codec.pack(before))
    assert codec.pack(after) == codec.pack(before)
    assert (after.scene, after.ended, after.crops, after.signature.gait_state) == (
        before.scene,
        ended,
        before.crops,
        before.signature.gait_state,
    )
    assert np.array_equal(after.times_s, before.times_s)
    assert after.signature.appearance == pytest.approx(before.signature.appearance, abs=1e-3)


@given(st.integers(0, 10**6), st.binary(max_size=4), st.booleans())
def test_damaged_bytes_are_a_whole_tracklet_or_a_clear_error(place, damage, cut):
    packed = codec.pack(Crowd().tracklet(1, length_s=0.4, crops=1, gait=True))
    place %= len(packed)
    try:
        tracklet = codec.unpack(packed[:place] + damage + (b"" if cut else packed[place + len(damage) :]))
    except PasserbyError as error:
        assert "not a tracklet" in str(error)
    else:
        assert np.isfinite(tracklet.signature.appearance).all()
        assert tracklet.boxes_xyxy.shape == (len(tracklet.times_s), 4)


def test_a_running_site_gives_each_walk_once_for_training(site):
    person = site.enrol("Courier", site.see(1, gait=True))
    site.see(1, "b", gait=True)
    people = [person_id for person_id, _ in stored_walks(site.settings.data)]
    assert (len(people), people.count(str(person))) == (50, 2)
