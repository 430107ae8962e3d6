"""Keep an issue within a limit, by cutting its least useful part first."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from reprokit.report.evidence import Fold

_SHORTEST_USEFUL = 600


@dataclass(frozen=True)
class Selection:
    folds: list[Fold]
    too_large: list[str]
    """These files of the reproducer are not shown."""
    shortened: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)

    def note(self) -> str:
        cuts = {"Shortened": self.shortened, "Left out": self.dropped}
        return " ".join(
            f"*{what} to fit the size limit: {'; '.join(dict.fromkeys(titles))}.*"
            for what, titles in cuts.items()
            if titles
        )


def fit(
    folds: list[Fold], optional_files: list[str], size: Callable[[Selection], int], limit: int
) -> Selection | None:
    """Choose what the issue shows so that its `size` is within `limit`. Return None if nothing fits.

    `folds` are the folded sections, most useful first. `optional_files` are dropped in the order given, and only
    if dropping every folded section is not enough.
    """

    def fits(selection: Selection) -> bool:
        return size(selection) <= limit

    def keeping(count: int, too_large: list[str]) -> Selection:
        return Selection(folds[:count], too_large, dropped=[fold.title for fold in folds[count:]])

    counts = range(len(optional_files) + 1)
    files_cut = bisect_left(counts, True, key=lambda count: fits(keeping(0, optional_files[:count])))
    if files_cut not in counts:
        return None
    selection = keeping(0, optional_files[:files_cut])
    for index, fold in enumerate(folds):
        rest = replace(selection, dropped=[*selection.dropped])
        rest.dropped.remove(fold.title)
        if len(fold.text) <= limit and fits(whole := replace(rest, folds=[*rest.folds, fold])):
            selection = whole
        else:
            # One huge text must not push out the small ones after it.
            reserve = min(sum(len(later.text) + 100 for later in folds[index + 1 :]), limit // 4)
            selection = _with_part_of(fold, rest, size, limit - reserve) or selection
    return selection


def _with_part_of(
    fold: Fold, rest: Selection, size: Callable[[Selection], int], limit: int
) -> Selection | None:
    """Add as much of `fold` to `rest` as fits. Return None if too little of it would be left."""

    def keeping(length: int) -> Selection:
        return replace(
            rest, folds=[*rest.folds, fold.clipped(length)], shortened=[*rest.shortened, fold.title]
        )

    lengths = range(_SHORTEST_USEFUL, min(len(fold.text), limit), 100)
    fitting = bisect_left(lengths, True, key=lambda length: size(keeping(length)) > limit)
    return keeping(lengths[fitting - 1]) if fitting and not fold.whole_or_nothing else None
