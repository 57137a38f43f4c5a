"""The table of encoders by fusion rules."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

import numpy as np

from passerby.identity.rules import Rule
from passerby.records import Floats
from passerby_models.evaluation.protocol import Protocol
from passerby_models.evaluation.ranking import RANKS
from passerby_models.evaluation.site import Site, appearance_of
from passerby_models.gait.datasets.walk_file import WalkFile
from passerby_models.gait.encoders import Encoded, embed

NAME_WIDTH = 26


def calibrated_sites(file: WalkFile, protocol: Protocol, encoders: Sequence[Sequence[str]]) -> dict[str, Site]:
    """A site for each group of encoders. A group's vectors are joined, as `train` would join them."""
    appearance, encoded = appearance_of(file), cache(partial(embed, file.walks))
    sites = {}
    for group in encoders:
        parts = [encoded(name) for name in group]
        vectors, qualities = np.hstack([part.vectors for part in parts]), np.min([p.qualities for p in parts], axis=0)
        joined = Encoded(vectors, qualities, parts[0].reasons)
        sites[" + ".join(group)] = Site.calibrated(appearance, joined, protocol.cameras)
    return sites


def heading(protocol: Protocol, title: str) -> str:
    columns = [*(f"cond {number}" for number in protocol.probes), *(f"rank-{rank}" for rank in RANKS), "mAP"]
    return f"{title:{NAME_WIDTH}}" + "".join(f"{column:>8}" for column in columns)


def row(protocol: Protocol, name: str, scores: Floats) -> str:
    """Rank-1 in each condition, then the means over the conditions, in percent."""
    mean = protocol.mean(scores)
    shares = [*(one.cmc[0] for one in protocol.rankings(scores)), *(mean.cmc[rank - 1] for rank in RANKS), mean.mean_ap]
    return f"{name:{NAME_WIDTH}}" + "".join(f"{100 * share:8.1f}" for share in shares)


def table(sites: Mapping[str, Site], protocol: Protocol, rules: Sequence[Rule]) -> Iterator[str]:
    counts = ", ".join(f"{rows.sum()} in condition {number}" for number, rows in protocol.probes.items())
    yield f"gallery: {protocol.gallery.sum()} walks; probes: {counts}"
    yield "rank-1 in each condition, then means over the conditions; a probe that a rule cannot score is a miss"
    for name, site in sites.items():
        yield f"\n{name}: {np.count_nonzero(site.embedded.quality)} of {len(site.embedded)} walks have gait"
        yield heading(protocol, "rule")
        for rule in rules:
            yield row(protocol, rule.name, site.scores(rule, protocol.gallery))
            if rule.name == "gait":
                for label, gait in (("  only centred", site.centred_gait), ("  raw", site.raw_gait)):
                    yield row(protocol, label, site.with_gait(gait).scores(rule, protocol.gallery))
