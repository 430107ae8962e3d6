"""Gives a `Runtime` for a commit: from the cache, else by the cheapest build that works."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, lru_cache

from reprokit.builder.commit import BuildFailed, CommitBuild, Request, Shared
from reprokit.builder.native.job import Job, Step
from reprokit.builder.project import Project
from reprokit.builder.recipe import Install, Recipe
from reprokit.builder.record import read_record
from reprokit.builder.repository import Repository
from reprokit.builder.sandbox import Sandbox, perform
from reprokit.builder.worktree import free_work_tree
from reprokit.errors import MachineError
from reprokit.progress import Progress, silent
from reprokit.runtime.cache import COMPLETE, cache_folder, digest
from reprokit.runtime.model import Runtime, RuntimeUnavailable


class Builder:
    """Safe to call from several threads: each gets a work tree of its own."""

    def __init__(
        self, repository: Repository, recipe: Recipe, sandbox: Sandbox, install: Install, python: str
    ) -> None:
        """`python` names the interpreter that `install` installs for, since extensions are tied to it."""
        self.repository, self.recipe = repository, recipe
        self._sandbox, self._install, self._python = sandbox, install, python
        self.project = lru_cache(maxsize=16)(lambda commit: Project(repository, commit))

    @cached_property
    def tools(self) -> dict[str, str]:
        with free_work_tree(self.repository, silent) as tree:
            job = Job("tools", str(tree.folder / "result.json"))
            result = perform(self._sandbox, job, tree.folder / "tools.log", silent)
        if result.error:
            raise MachineError(f"cannot start a build: {result.error}")
        return result.tools

    @cached_property
    def shared(self) -> Shared:
        tools_id = digest(self._sandbox.identity, self.tools)
        return Shared(self.repository, self.recipe, self._sandbox, self._install, tools_id, self._python)

    def check_tools(self, project: Project) -> list[str]:
        """Raise if this cannot be built here at all. Returns what to install to build it faster."""
        if not project.uses_cmake or self.recipe.settings.command:
            return []
        if missing := [name for name in ("cmake", "c++") if name not in self.tools]:
            raise MachineError(f"building commits needs {' and '.join(missing)}; or pass --releases-only")
        return [
            name for name in ("ninja", "clang", "mold") if name not in self.tools and not self.recipe.plain
        ]

    def built_commits(self, like: Project | None = None) -> set[str]:
        """Commits that the cache holds a build of by this recipe."""
        commits = set()
        for marker in cache_folder("builds").glob(f"*/{COMPLETE}"):
            with suppress(OSError, ValueError):
                record = read_record(marker.parent)
                if record.recipe == self.shared.recipe_id and not record.error:
                    commits.add(record.commit)
        return commits

    @contextmanager
    def runtime(
        self,
        commit: str,
        progress: Progress = silent,
        request: Request | None = None,
        built: set[str] | None = None,
    ) -> Iterator[Runtime]:
        """The runtime lasts until the block ends. Raises `RuntimeUnavailable` when no way of building works.

        `built` gains a key if anything had to be compiled.
        """
        project, shared = self.project(commit), self.shared  # Which may itself need a work tree.
        request = request or Request()
        with free_work_tree(self.repository, progress) as tree, ExitStack() as leases:
            build = CommitBuild(shared, project, tree, leases, progress, request)
            try:
                yield self._first_that_works(
                    build, self.recipe.steps(project, self.tools, request.least_step), progress
                )
            finally:
                shared.built |= build.built
                if built is not None:
                    built |= build.built

    def _first_that_works(self, build: CommitBuild, steps: list[Step], progress: Progress) -> Runtime:
        failure: BuildFailed | None = None
        for step in steps:
            # Batches cannot cure a source that the project's own compiler refuses alone.
            if failure and failure.failed_object and step != "plain":
                continue
            if failure:
                progress(f"trying the slower {step} build, after: {failure.reason} (log: {failure.log})")
            try:
                return build.runtime(step, failure.failed_object if failure else "")
            except BuildFailed as error:
                if "No space left" in error.reason:
                    raise MachineError(
                        f"the disk is full; try `reprokit cache prune` ({error.log})"
                    ) from None
                if error.stage == "killed":
                    raise MachineError(f"{error.reason} (log: {error.log})") from None
                failure = error
        assert failure
        raise RuntimeUnavailable(f"does not build: {failure.reason} (log: {failure.log})")
