"""Which versions are affected, said from the results that the bundle holds and from nothing else."""

from dataclasses import dataclass, field
from itertools import groupby

from packaging.version import Version

from reprokit.bundle.base import Verdict
from reprokit.bundle.model import Bundle, Replay
from reprokit.bundle.versions import FFI, parse_version
from reprokit.report.markdown import code, listing, one_line, paragraphs, prose, table

_MOST_ROWS = 30
_RESULTS = {
    "reproduced": "**fails**",
    "passed": "passes",
    "different": "fails differently",
    "incompatible": "script does not fit the API",
    "unavailable": "could not be tested",
}


@dataclass(frozen=True)
class Sighting:
    """One result on one TVM."""

    name: str
    verdict: Verdict
    packages: dict[str, str] = field(default_factory=dict)
    note: str = ""
    position: Version | None = None
    """For a commit, where it lies among the releases."""

    @property
    def version(self) -> Version | None:
        return self.position or parse_version(self.name)


def _of_replay(replay: Replay, is_flaky: bool) -> Sighting:
    notes = [] if replay.verdict in ("reproduced", "passed") else [prose(replay.detail, 140)]
    if replay.adaptations:
        notes.append("script adapted to this version's API")
    if replay.confidence and is_flaky:
        notes.append(f"{replay.runs} runs, {min(replay.confidence, 0.999):.1%} confidence")
    if replay.commit:
        note = "; ".join(filter(None, ["built from source", *notes]))
        return Sighting(replay.name, replay.verdict, replay.packages, note, replay.order or Version("0"))
    name = replay.tvm if parse_version(replay.tvm) else replay.version or "a local build"
    return Sighting(name, replay.verdict, replay.packages, "; ".join(filter(None, notes)))


def _seen_outside_replays(bundle: Bundle) -> list[Sighting]:
    seen, environment = [], bundle.environment
    if environment.tvm.version and not bundle.failure.partial:
        seen.append(Sighting(environment.tvm.version, "reproduced", environment.packages, "first seen here"))
    for probe in (probe for bisection in bundle.bisections for probe in bisection.probes):
        if probe.wheel:
            release, ffi = probe.wheel
            packages = {FFI: ffi} if ffi else {}
            note = "" if probe.verdict in ("reproduced", "passed") else prose(probe.detail, 140)
            seen.append(Sighting(release, probe.verdict, packages, note))
    if bundle.shrink and bundle.shrink.passes_on and parse_version(bundle.shrink.passes_on):
        seen.append(Sighting(bundle.shrink.passes_on, "passed"))
    return seen


def _repeats(earlier: Sighting, later: Sighting) -> bool:
    same_ffi = len({row.packages[FFI] for row in (earlier, later) if FFI in row.packages}) < 2
    return _key(earlier) == _key(later) and earlier.verdict == later.verdict and same_ffi


def sightings(bundle: Bundle) -> list[Sighting]:
    """Oldest first. A version appears twice when it ran with two sets of packages, or results disagree."""
    seen = [_of_replay(replay, bundle.flakiness is not None) for replay in bundle.replays]
    for extra in _seen_outside_replays(bundle):
        if not any(_repeats(row, extra) for row in seen):
            seen.append(extra)
    tested = {_key(row) for row in seen if row.verdict != "unavailable"}
    return sorted((row for row in seen if row.verdict != "unavailable" or _key(row) not in tested), key=_key)


def _key(sighting: Sighting) -> tuple[bool, Version, str]:
    version = sighting.version
    return (
        version is None,
        version or Version("0"),
        "" if version and not sighting.position else sighting.name,
    )


@dataclass(frozen=True)
class Standing:
    """Everything seen on one version."""

    name: str
    version: Version | None
    failing: list[Sighting]
    passing: list[Sighting]

    @property
    def state(self) -> str:
        if self.failing and self.passing:
            return "mixed"
        return "fails" if self.failing else "passes" if self.passing else "unknown"

    def deciding_packages(self) -> list[str]:
        """Those with one version wherever it failed and another wherever it passed."""
        if self.state != "mixed":
            return []
        names = set.intersection(*(set(row.packages) for row in self.failing + self.passing))
        return sorted(
            name
            for name in names
            if {row.packages[name] for row in self.failing}.isdisjoint(r.packages[name] for r in self.passing)
        )


def standings(bundle: Bundle) -> list[Standing]:
    found = []
    for _, group in groupby(sightings(bundle), _key):
        rows = list(group)
        failing = [row for row in rows if row.verdict == "reproduced"]
        passing = [row for row in rows if row.verdict == "passed"]
        found.append(Standing(rows[0].name, rows[0].version, failing, passing))
    return found


def _names(all_standings: list[Standing], state: str) -> str:
    """A stretch is shortened only when nothing else was seen inside it."""
    names = []
    for (found, ordered), group in groupby(all_standings, lambda s: (s.state, s.version is not None)):
        stretch = [prose(standing.name, 60) for standing in group]
        if found == state and ordered and len(stretch) > 3:
            names.append(f"all {len(stretch)} versions tried from {stretch[0]} to {stretch[-1]}")
        elif found == state:
            names += stretch
    return listing(names)


def affected(bundle: Bundle) -> str:
    """One sentence."""
    found = standings(bundle)
    wordings = [
        ("fails", "fails on {}"),
        ("mixed", "both failed and passed on {}" + _mixed_reason(found)),
        ("passes", "passes on {}"),
        ("unknown", "could not be judged on {}"),
    ]
    clauses = [text.replace("{}", names, 1) for state, text in wordings if (names := _names(found, state))]
    reported = bundle.environment.tvm.version
    if bundle.failure.partial:
        where = f" on {prose(reported, 60)}" if reported else ""
        probes = [probe for bisection in bundle.bisections for probe in bisection.probes]
        confirmed = any(standing.failing for standing in found) or any(
            p.verdict == "reproduced" for p in probes
        )
        clauses.insert(0, f"reported{where}" + ("" if confirmed else " and not reproduced since"))
    elif len(found) == 1:
        clauses.append("no other release was tried")
    sentence = "; ".join(clauses) or "the TVM version is not known"
    return f"{sentence[0].upper()}{sentence[1:]}."


def _mixed_reason(found: list[Standing]) -> str:
    deciding = [set(standing.deciding_packages()) for standing in found if standing.state == "mixed"]
    shared = sorted(set.intersection(*deciding)) if deciding else []
    return f", with different versions of {listing([code(name, 60) for name in shared], 3)}" if shared else ""


def version_table(bundle: Bundle) -> str:
    rows = sightings(bundle)
    if len(rows) < 2 and not bundle.replays:
        return ""
    deciding = [name for standing in standings(bundle) for name in standing.deciding_packages()]
    packages = list(dict.fromkeys([FFI, *deciding]))[:3]
    lines = [
        (
            prose(row.name, 60),
            *(prose(row.packages.get(name, ""), 40) for name in packages),
            _RESULTS[row.verdict],
            row.note,
        )
        for row in rows
    ]
    lines = list(dict.fromkeys(lines))
    text = table(["TVM", *(prose(name, 40) for name in packages), "Result", "Note"], lines[-_MOST_ROWS:])
    left_out = len(lines) - _MOST_ROWS
    cut = f"{left_out} older results are left out." if left_out > 0 else ""
    return paragraphs(text, cut, _caveat(bundle))


def _caveat(bundle: Bundle) -> str:
    """Each release runs with an apache-tvm-ffi of its own, so a table alone does not convict TVM."""
    failing, passing = (
        {row.packages[FFI] for row in sightings(bundle) if row.verdict == verdict and FFI in row.packages}
        for verdict in ("reproduced", "passed")
    )
    settled = any(found.culprit or found.dependency or found.releases for found in bundle.bisections)
    if settled or not failing or not passing or failing & passing:
        return ""
    return f"The runs that fail and those that pass also differ in `{FFI}`, which may be what matters."


def version_advice(bundle: Bundle) -> list[str]:
    found = standings(bundle)
    judged = [standing for standing in found if standing.version and standing.state != "unknown"]
    advice = []
    if len(found) < 2 and bundle.reproducer.command:
        advice.append("No other release was tried. `reprokit replay --tvm all` shows whether it is fixed.")
    if not judged:
        return advice
    newest, reported = judged[-1], parse_version(bundle.environment.tvm.version)
    name = one_line(newest.name, 60)
    if newest.state == "passes" and newest.version and (reported is None or newest.version > reported):
        # A commit may be a pull request's, which nobody can upgrade to.
        advised = "See whether that fix is known" if newest.version.local else "Upgrade"
        advice.append(f"TVM {name}, the newest version tested, already passes. {advised} before filing.")
    if packages := newest.deciding_packages():
        pins = ", ".join(f"{package} {newest.passing[0].packages[package]}" for package in packages)
        advice.append(f"TVM {name} passes with {one_line(pins)}, so the fault may lie outside TVM.")
    return advice
