"""A full disk, damaged files, and a data folder that is not ours to use."""

import resource
import sqlite3
from contextlib import closing

import pytest

from passerby.bus import redis_keys as keys
from passerby.hub.erasure import expire
from tests.faults.cluster import ids
from tests.rig.processes import eventually, passerby

FULL_BYTES = 50_000  # less than the gallery's files hold already, and more than the server's log will


def refusal(*arguments, **settings):
    done = passerby(*arguments, **settings)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr.splitlines()[-1]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit a running process")
def test_on_a_full_disk_writes_are_refused_clearly_and_reports_wait(cluster):
    reports, pid = cluster.see(*range(10)), cluster.server.process.pid
    first = cluster.enrol("First", reports[0]).raise_for_status().json()["person_id"]
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (FULL_BYTES, before[1]))

    reports += cluster.publish(range(10, 30))
    eventually(lambda: "ingest: the gallery cannot be used" in cluster.api.get("/readyz").text)
    refused = cluster.enrol("Second", reports[1])
    assert refused.status_code == 507 and "the gallery cannot be used" in refused.json()["detail"]
    eventually(lambda: cluster.client.xlen(keys.TRACKLETS) == 20)
    assert 'passerby_task_failing{task="ingest"} 1.0' in cluster.api.get("/metrics").text

    resource.prlimit(pid, resource.RLIMIT_FSIZE, before)
    cluster.drain()
    eventually(lambda: cluster.api.get("/readyz").is_success)
    assert cluster.stored() == ids(reports)
    assert cluster.column("SELECT id FROM people") == [first]
    assert cluster.enrol("Second", reports[1]).is_success
    assert not cluster.client.exists(keys.DEAD)


def test_a_damaged_gallery_is_refused_until_a_backup_is_restored(cluster, tmp_path):
    server, reports = cluster.server, cluster.see(*range(10))
    gallery, settings = server.data / "gallery.db", {"data": server.data, "port": 0}
    assert passerby("backup", tmp_path / "backup.db", **settings).returncode == 0
    assert "another Passerby server is using" in refusal("serve", **settings)
    assert server.stop() == 0

    whole = gallery.read_bytes()
    gallery.write_bytes(whole[:4096] + b"\xa5" * (len(whole) - 4096))
    assert "the gallery cannot be used" in refusal("serve", **settings)
    reports += cluster.publish(range(10, 15))  # these wait in Redis
    restored = passerby("restore", tmp_path / "backup.db", **settings)
    assert restored.returncode == 0 and "could not be read" in restored.stdout, restored.stderr
    server.start()
    cluster.drain()
    assert cluster.stored() == ids(reports)

    assert server.stop() == 0
    with closing(sqlite3.connect(gallery)) as db, db:
        db.execute("UPDATE alembic_version SET version_num = 'format_999'")
    assert "written by a newer Passerby" in refusal("serve", **settings)


def test_stray_files_and_a_torn_ledger_do_no_harm(new_site):
    site = new_site()
    erased, kept, later = (site.see(person) for person in range(3))
    person_id, data = site.enrol("Kept", kept), site.settings.data
    site.api.delete(f"/v1/tracklets/{erased.id}").raise_for_status()
    site.close()
    (data / "sightings.faiss").write_bytes(b"\xff" * 100)
    (data / "uploads" / "half-an-upload").write_bytes(b"\xff" * 100)
    with (data / "erased.log").open("ab") as ledger:
        ledger.write(b"\0\xff\xfe\nperson %d" % person_id)  # of person 17, say, cut short after the 1

    site.open()
    site.api.delete(f"/v1/tracklets/{later.id}").raise_for_status()
    site.restart()
    assert site.hub.ledger.tracklets == {erased.id, later.id}
    assert site.get(f"/v1/people/{person_id}")["name"] == "Kept"
    assert not (data / "uploads" / "half-an-upload").exists()


def test_past_the_disk_budget_anonymous_sightings_go_first_and_enrolments_never(new_site):
    site = new_site(disk_budget_gb=1e-6)
    named, stranger = site.see(0), site.see(1, "b")
    person_id = site.enrol("Kept", named)
    site.api.post(f"/v1/tracklets/{stranger.id}/reject", json={"person_id": person_id})
    assert expire(site.hub)
    assert [seen["id"] for seen in site.get("/v1/tracklets")["items"]] == [named.id]
    assert expire(site.hub) and not expire(site.hub)
    assert len(site.get(f"/v1/people/{person_id}/examples")["items"]) == 1
