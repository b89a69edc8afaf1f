"""One attribute of one item over time, and which values a consistent read may find in it.

A *sighting* says that it held a value at some moment of an interval: a read, or an acknowledged
write. An *effect* says that a write may have set it at moments of an interval. A read may find a
value only if some effect can have set that value after every other value that was sighted before
the read began. A lost write, a revived item and a stale read all break that one rule.
"""

import bisect
import itertools
import math
from typing import Iterator, NamedTuple, Optional

Value = Optional[str]  # None is absent


class Sighting(NamedTuple):
    end: float  # first, to sort by
    start: float
    value: Value


class Effect(NamedTuple):
    start: float
    until: float
    value: Value
    replaced_by: float = math.inf  # the end of a write that is promised to apply after this one


class Register:
    """Add all the effects and sightings, then seal it, then ask."""

    def __init__(self) -> None:
        self.effects = [Effect(-math.inf, -math.inf, None)]
        self.sightings: list[Sighting] = []

    def seal(self) -> None:
        self.effects.sort(key=lambda effect: effect.start)
        self._starts = [effect.start for effect in self.effects]
        by_value: dict[Value, list[Effect]] = {}
        for effect in self.effects:
            by_value.setdefault(effect.value, []).append(effect)
        self._causes: dict[Value, tuple[list[Effect], list[float], list[float]]] = {
            value: (effects, [effect.start for effect in effects],
                    list(itertools.accumulate((effect.until for effect in effects), max)))
            for value, effects in by_value.items()}

        # After each sighting's end: the one that began last, and the same among other values.
        self.sightings.sort(key=lambda sighting: sighting.end)
        self._ends = [sighting.end for sighting in self.sightings]
        newest = runner_up = Sighting(-math.inf, -math.inf, None)
        self._newest = [(newest, runner_up)]
        for sighting in self.sightings:
            if sighting.start > newest.start:
                if sighting.value != newest.value:
                    runner_up = newest
                newest = sighting
            elif sighting.value != newest.value and sighting.start > runner_up.start:
                runner_up = sighting
            self._newest.append((newest, runner_up))

    def rival(self, value: Value, start: float) -> Sighting:
        """The newest sighting of another value that was over before `start`."""
        newest, runner_up = self._newest[bisect.bisect_left(self._ends, start)]
        return runner_up if newest.value == value else newest

    def can_be(self, value: Value, start: float, end: float) -> bool:
        causes = self._overlapping(value, self.rival(value, start).start, end)
        return any(effect.replaced_by >= start for effect in causes)

    def can_differ_from(self, value: Value, start: float, end: float) -> bool:
        begun = self.effects[:bisect.bisect_right(self._starts, end)]
        others = dict.fromkeys(effect.value for effect in reversed(begun) if effect.value != value)
        return any(self.can_be(other, start, end) for other in others)

    def comebacks(self, value: Value, start: float, end: float) -> int:
        """At most how often it was removed and set to this value again within the interval."""
        removals = len(list(self._overlapping(None, start, end)))
        puts = len(list(self._overlapping(value, start, end))) if removals else 0
        return max(removals, puts) if puts else 0  # either may apply twice, if retried

    def _overlapping(self, value: Value, start: float, end: float) -> Iterator[Effect]:
        effects, starts, latest_until = self._causes.get(value, ([], [], []))
        for index in reversed(range(bisect.bisect_right(starts, end))):
            if latest_until[index] < start:
                return
            if effects[index].until >= start:
                yield effects[index]
