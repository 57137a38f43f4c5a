"""Someone who is erased stays erased, and no byte of them is left."""

from dataclasses import replace

from passerby import codec
from passerby.bus import redis_keys as keys
from tests.faults.cluster import ids
from tests.rig.processes import eventually, passerby

NAME = "Erased Person"


def holders(folders, traces):
    """The files that hold any of these bytes. Redis may replace its files as they are read."""
    try:
        files = {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}
    except FileNotFoundError:
        return folders
    return [path for path, held in files.items() if any(trace in held for trace in traces)]


def test_neither_old_messages_nor_an_older_backup_bring_them_back(cluster, tmp_path):
    server, client, backup = cluster.server, cluster.client, tmp_path / "backup.db"
    client.config_set("rdbcompression", "no")  # which would hide them from this search
    theirs, *others = cluster.see(*range(8))
    person_id = cluster.enrol(NAME, theirs).raise_for_status().json()["person_id"]
    unfit = replace(theirs, signature=replace(theirs.signature, encoders="others"))
    client.xadd(keys.TRACKLETS, {"tracklet": codec.pack(unfit)})
    eventually(lambda: client.exists(keys.DEAD))
    assert passerby("backup", backup, data=server.data).returncode == 0
    folders = [server.data, cluster.redis.folder]
    traces = [NAME.encode(), theirs.crops[0][-100:], codec.to_bytes(theirs.signature.appearance)[:64]]
    assert all(holders([folder], traces) for folder in folders)

    def check_gone():
        cluster.drain()
        assert cluster.api.get(f"/v1/people/{person_id}").status_code == 404
        assert cluster.stored() == ids(others)
        eventually(lambda: not holders(folders, traces))
        assert not client.exists(keys.DEAD)

    def old_messages():
        cluster.worker.publish([theirs, cluster.tracklet(0, follows=theirs.id)])
        for report in (theirs, unfit):
            client.xadd(keys.TRACKLETS, {"tracklet": codec.pack(report)})

    cluster.api.delete(f"/v1/people/{person_id}").raise_for_status()
    check_gone()
    old_messages()
    check_gone()

    server.kill()
    assert passerby("restore", backup, data=server.data).returncode == 0
    assert not holders([server.data], traces)
    old_messages()
    server.start()
    check_gone()


def test_an_erasure_made_while_redis_is_away_reaches_it_even_after_a_kill(cluster):
    theirs = cluster.see(0)[0]
    cluster.redis.kill()
    cluster.api.delete(f"/v1/tracklets/{theirs.id}").raise_for_status()
    cluster.server.kill()
    assert holders([cluster.redis.folder], [theirs.crops[0][-100:]])
    cluster.redis.start()
    cluster.server.start()
    eventually(lambda: not holders([cluster.redis.folder], [theirs.crops[0][-100:]]))
    assert cluster.client.sismember(keys.ERASED, theirs.id)
