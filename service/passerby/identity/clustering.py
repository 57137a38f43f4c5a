"""Group evidence into people: the well observed first, then the scraps."""

from dataclasses import dataclass, replace

import numpy as np

from passerby.identity.calibration import Calibration
from passerby.identity.centres import MIN_PEOPLE
from passerby.records import Floats, Ints

SCRAP = 0.45  # evidence below this, two clean crops or fewer, can join a person and cannot shape one
CONTINUITY_WORTH = 0.6  # the share of the log odds from place and time that is believed
MAX_CONTINUITY = 6.0
FOLLOWS = 1000.0  # log odds for a tracklet that was cut only for its length, which no look outweighs
SCRAP_RATE = 0.04  # a scrap is seldom someone new, so it may join at a score that this share of impostors reach
SCRAP_LEAD = 1.0  # in log odds over the next best person
GAIT_WORTH = 0.4  # of its weight in a query: the clothes are the same here, and most walks are short and seen anyhow
WELL_KNOWN = 3.0  # evidence; pooling raises impostors' scores too, so up to here the bar rises with it
MAX_RATE = 0.02
FALSE_LINKS_ON_A_SMALL_SITE = 1.0  # expected among all pairs; most such pairs are ruled out by being seen together
FALSE_LINKS_UNCALIBRATED = 0.1
FALSE_LINKS_A_PERSON = 0.002


def link_rate(people: float, calibration: Calibration) -> float:
    """The share of impostor pairs that may be linked, so that false links stay rare however many people come."""
    people = max(people, 2)
    pairs = people * (people - 1) / 2
    allowed = FALSE_LINKS_ON_A_SMALL_SITE if calibration.people >= MIN_PEOPLE else FALSE_LINKS_UNCALIBRATED
    return min(max(allowed, FALSE_LINKS_A_PERSON * people) / pairs, MAX_RATE)


@dataclass(eq=False)
class Nodes:
    """Tracklets, or groups of them that will stay together. Clustering uses the arrays up."""

    sums: Floats  # [N, S] stored vectors, weighted by evidence
    evidence: Floats  # [N]
    continuity: Floats  # [N, N] log odds from place and time; -inf between those known to be two people


def cluster(nodes: Nodes, calibration: Calibration, people: float) -> Ints:
    """Return a label for each node."""
    sums, evidence, continuity = nodes.sums, nodes.evidence, nodes.continuity
    tail, fusion = (
        calibration.tail,
        replace(calibration.fusion, gait_weight=GAIT_WORTH * calibration.fusion.gait_weight),
    )
    labels = np.arange(len(sums))
    np.fill_diagonal(continuity, -np.inf)
    pooled = calibration.pool(sums)
    probes, stored = fusion.probe(pooled), pooled.stored()
    solid = evidence >= SCRAP

    def odds(rows: Ints | slice) -> Floats:
        """How much rarer than chance each pair is. Continuity counts for less as looks become better known."""
        lesser = evidence.clip(max=evidence[rows, None]).clip(SCRAP)
        looks = tail.surprise(probes[rows] @ stored.T) - np.log(np.minimum(lesser, WELL_KNOWN))
        believed = np.where(continuity[rows] >= FOLLOWS, FOLLOWS, continuity[rows].clip(max=MAX_CONTINUITY))
        return looks + CONTINUITY_WORTH / np.sqrt(lesser) * believed

    def join(keep: int, drop: int) -> None:
        labels[labels == drop] = keep
        continuity[keep] = continuity[:, keep] = continuity[keep] + continuity[drop]
        continuity[drop] = continuity[:, drop] = -np.inf
        continuity[keep, keep] = -np.inf

    bar = -np.log(link_rate(people, calibration))
    table = np.where(solid & solid[:, None], odds(slice(None)), -np.inf)
    while table.flat[best := int(table.argmax())] >= bar:
        keep, drop = divmod(best, len(sums))
        join(keep, drop)
        sums[keep] += sums[drop]
        evidence[keep] += evidence[drop]
        pooled = calibration.pool(sums[keep : keep + 1])
        probes[keep], stored[keep] = fusion.probe(pooled)[0], pooled.stored()[0]
        table[drop] = table[:, drop] = -np.inf
        table[keep] = table[:, keep] = np.where(solid, odds(np.array([keep]))[0], -np.inf)

    bar += np.log(MAX_RATE / SCRAP_RATE)
    hosts = solid & (labels == np.arange(len(sums)))
    scraps = np.flatnonzero(~solid)
    while len(scraps) and hosts.any():
        table = np.where(hosts, odds(scraps), -np.inf)
        second, first = np.sort(np.pad(table, ((0, 0), (1, 0)), constant_values=-np.inf))[:, -2:].T
        clear = np.flatnonzero((first >= bar) & (first >= second + SCRAP_LEAD))
        if not len(clear):
            break
        row = clear[first[clear].argmax()]
        join(int(table[row].argmax()), int(scraps[row]))
        scraps = np.delete(scraps, row)
    return labels
