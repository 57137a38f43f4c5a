"""Backup, restore, switching models, and the doctor."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from passerby.config import Settings
from passerby.errors import PasserbyError
from passerby.gallery import people, sightings
from passerby.gallery.backup import back_up, restore
from passerby.gallery.database import Database
from passerby.hub import enrolment, models
from passerby.hub.hub import Hub
from passerby.hub.ingest import ingest
from passerby.records import Gait
from passerby.video.photo import from_jpeg
from tests.faults.cluster import Repeating
from tests.rig.crowd import SMALL, Crowd
from tests.rig.processes import Redis, free_port, passerby
from tests.rig.weights import CACHE, STANDARD, WEIGHTS


def mark_as_newer(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE alembic_version SET version_num = 'format_999'")


def test_a_backup_made_during_ingest_starts_a_new_host_with_its_erasures(new_site, tmp_path):
    site, backup = new_site(), tmp_path / "backup.db"
    erased, kept = site.see(0), site.see(1)
    person_id = site.enrol("Kept", kept)
    site.api.delete(f"/v1/tracklets/{erased.id}").raise_for_status()
    with Repeating(lambda: site.see(2, after_s=0.1), 0.001):
        back_up(site.settings.data, backup)
    assert backup.stat().st_mode & 0o077 == 0

    assert restore(backup, tmp_path / "data1")
    moved = new_site()
    ingest(moved.hub, [erased])
    assert moved.get(f"/v1/people/{person_id}")["name"] == "Kept"
    assert moved.api.get(f"/v1/tracklets/{erased.id}").status_code == 404
    assert [path.name for path in tmp_path.glob("backup*")] == ["backup.db"]


def test_a_restore_takes_back_no_id_no_revocation_and_no_audit_entry(new_site, tmp_path):
    site, backup = new_site(), tmp_path / "backup.db"
    key = site.api.post("/v1/keys", json={"name": "Leaver", "role": "viewer"}).raise_for_status().json()
    back_up(site.settings.data, backup)
    site.api.delete(f"/v1/keys/{key['id']}").raise_for_status()
    later = site.enrol("Later", site.see(0))
    site.close()
    assert restore(backup, site.settings.data)

    site.open()
    assert site.api.get(f"/v1/people/{later}").status_code == 404
    assert site.api.get("/v1/people", headers={"authorization": f"Bearer {key['key']}"}).status_code == 401
    assert "enrol" in [entry["action"] for entry in site.get("/v1/audit")["items"]]
    assert site.person_of(site.see(1)) > later


def test_a_bad_backup_or_restore_is_refused_and_changes_nothing(new_site, tmp_path):
    site, good = new_site(), tmp_path / "good.db"
    data, seen = site.settings.data, site.see(0)
    back_up(data, good)
    for call, line in (
        (lambda: back_up(data, good), "exists already"),
        (lambda: back_up(data, tmp_path / "absent" / "backup.db"), "is not a folder"),
        (lambda: back_up(tmp_path / "absent", tmp_path / "backup.db"), "holds no gallery"),
        (lambda: restore(good, data), "another Passerby server is using"),
    ):
        with pytest.raises(PasserbyError, match=line):
            call()
    site.close()
    whole = good.read_bytes()
    for name, content in {"empty": b"", "text": b"no database" * 99, "short": whole[:50_000], "newer": whole}.items():
        (tmp_path / name).write_bytes(content)
    mark_as_newer(tmp_path / "newer")
    for name in ("absent", "empty", "text", "short", "newer"):
        with pytest.raises(PasserbyError, match=f"^{tmp_path / name}"):
            restore(tmp_path / name, data)
    site.open()
    assert site.person_of(seen) and not (data / "restoring").exists()


def test_an_upgrade_can_be_undone_from_a_backup(new_site, tmp_path):
    site = new_site()
    seen = site.see(0)
    back_up(site.settings.data, tmp_path / "backup.db")
    site.close()
    mark_as_newer(site.settings.data / "gallery.db")
    assert not restore(tmp_path / "backup.db", site.settings.data)
    site.open()
    assert site.person_of(seen)


def test_switching_models_embeds_everything_again_and_resumes(tmp_path, networks, monkeypatch):
    settings, crowd = Settings(data=tmp_path, cache=CACHE, weights=WEIGHTS, models=STANDARD, device="cpu"), Crowd()
    reports = [crowd.tracklet(person, start_s=10.0 * person, gait=person == 1) for person in range(6)]
    embed, embedded = models._embedded, []

    def embed_until_stopped(networks, tracklet):
        embedded.append(tracklet.id)
        if len(embedded) == 4:
            raise KeyboardInterrupt
        return embed(networks, tracklet)

    monkeypatch.setattr(models, "TOGETHER", 2)
    monkeypatch.setattr(models, "_embedded", embed_until_stopped)
    with closing(Database(tmp_path)) as database:
        hub = Hub(database, SMALL, settings)
        ingest(hub, [*reports, replace(crowd.tracklet(6, start_s=60), crops=())], live=False)
        enrolment.enrol(hub, enrolment.Request("Kept", tracklet_ids=[reports[0].id]))
        with database.reading() as db:
            before = {seen.id: seen.person_id for seen in sightings.find(db)[:-1]}
        with pytest.raises(KeyboardInterrupt):
            models.open_networks(database, settings)
        resumed = models.open_networks(database, settings.model_copy(update={"models": None}))

        assert resumed.encoders == networks.encoders
        assert len(embedded) == 1 + 7 + 1  # the example, the sightings, and the one that was interrupted
        with database.reading() as db:
            assert {seen.id: seen.person_id for seen in sightings.find(db)} == before
            stored = [t for _, t in sightings.whole(db)] + [example.tracklet for example in people.find_examples(db)]
        for tracklet in stored:
            signature, fresh = tracklet.signature, networks.appearance([from_jpeg(tracklet.crops[0])])[0]
            assert signature.encoders == networks.encoders.id
            assert np.dot(signature.appearance, fresh) > 0.99
            assert not isinstance(signature.gait, Gait) or len(signature.gait.vector) == networks.encoders.gait_size
        assert len(Hub(database, networks.encoders, settings).calibrated.roster.examples) == 1


def test_the_doctor_passes_a_sound_site_and_names_each_fault(new_site, clips, tmp_path):
    site = new_site()
    site.api.post("/v1/cameras", json={"id": "west", "source": str(clips["west"])}).raise_for_status()
    with Redis(tmp_path / "redis") as redis:
        sound = passerby("doctor", data=site.settings.data, redis=redis.url)
    assert sound.returncode == 0, sound.stdout + sound.stderr
    checked = [line.partition(":")[0] for line in sound.stdout.splitlines()]
    assert checked == [f"ok    {name}" for name in ("disk", "gallery", "models", "redis", "camera west")]

    gone = {"id": "gone", "source": f"rtsp://user:s3cret@127.0.0.1:{free_port()}/"}
    site.api.post("/v1/cameras", json=gone).raise_for_status()
    ailing = passerby("doctor", data=site.settings.data, redis=redis.url, models="appearance=unheard_of")
    assert (ailing.returncode, ailing.stderr) == (1, "passerby: not in order: models, redis, camera gone\n")
    assert "s3cret" not in ailing.stdout
