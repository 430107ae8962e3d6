"""For a failure that is as old as the feature it needs, so that no commit passes."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from reprokit.bisect.prober import Prober
from reprokit.bisect.probes import Probed, Target


class FirstFailureProber(Prober):
    """Searches as if commits from before the feature passed. Their verdicts stay what they are."""

    too_early: Collection[str] = ()
    """The verdicts of such commits."""

    def ask(self, targets: Sequence[Target], *more: Any, **options: Any) -> list[Probed]:
        return [self._counted(probed) for probed in super().ask(targets, *more, **options)]

    def confirm(self, target: Target, **options: Any) -> Probed:
        return self._counted(super().confirm(target, **options))

    def _counted(self, probed: Probed) -> Probed:
        if probed.evidence.verdict not in self.too_early:
            return probed
        # To a search, evidence with a doubt is on the good side, and to everything else it is no pass.
        return replace(probed, evidence=probed.evidence.but(doubt="the script does not get that far"))
