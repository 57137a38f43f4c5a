"""Clear someone who was erased out of Redis: its keys at once, and its files as soon as the stream has moved on."""

import logging
from collections.abc import Collection, Iterable
from typing import Any

import redis

from passerby.bus import redis_keys as keys

ERASED_LIFE_S = 7 * 86400  # far longer than any worker keeps a report

# Each erasure leaves a different mark, so one that comes while `finish` is under way is not taken for done.
_MARK = """
local last = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
redis.call('SET', KEYS[2], (last and last[1] or '0-0') .. ' ' .. table.concat(redis.call('TIME'), '.'))
"""
_UNMARK = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"

log = logging.getLogger(__name__)


def begin(client: Any, tracklet_ids: Collection[str], cameras: Iterable[str]) -> None:
    """A dead letter or a live picture cannot be told by its person, so all go."""
    client.delete(keys.DEAD, *(keys.VIEW + camera for camera in cameras))
    if tracklet_ids:
        client.sadd(keys.ERASED, *tracklet_ids)
        client.expire(keys.ERASED, ERASED_LIFE_S)
    client.eval(_MARK, 2, keys.TRACKLETS, keys.UNSCRUBBED)


def finish(client: Any) -> None:
    """Have Redis write its files afresh: they hold every report since it last did. Call until the mark is gone."""
    if not (mark := client.get(keys.UNSCRUBBED)):
        return
    if client.xrange(keys.TRACKLETS, "-", mark.split()[0], 1):
        return  # reports from before the erasure are still to be taken
    try:
        persistence = client.info("persistence")
        if any(persistence[f] for f in ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")):
            return  # that copy was begun too early
        client.delete(keys.DEAD)
        if persistence["aof_enabled"]:
            client.bgrewriteaof()
        if client.config_get("save").get("save"):
            client.bgsave(schedule=True)
    except redis.ResponseError:  # a hosted Redis may not allow these
        log.warning("Redis would not rewrite its files, which may hold someone erased until it next does")
    client.eval(_UNMARK, 1, keys.UNSCRUBBED, mark)
