"""A small stand-in for `tvm`, as an interpreter's package or as a git history, driven through the real commands."""

import sys
import textwrap

from generated_repos import Repo
from plain_scripts import write


class Toy:
    def __init__(self, folder, cli):
        self.folder, self._cli, self.bundle = folder / "project", cli, folder / "project/repro.yaml"
        self.env = {"REPROKIT_CACHE": folder / "cache"}
        self.folder.mkdir()

    def run(self, *arguments, **env):
        return self._cli(*arguments, cwd=self.folder, env={**self.env, **env})

    def interpreter(self, name, source):
        """A Python whose `tvm` is `source`."""
        import venv

        home = self.folder.parent / name
        venv.create(home, symlinks=sys.platform != "win32")
        site = next(home.rglob("site-packages"))
        write(site, {"tvm/__init__.py": f'__version__ = "0.20.dev0"\n{textwrap.dedent(source)}'})
        return next(path for path in home.glob("*/python*") if path.stem == "python")

    def history(self, last, files_at):
        """Commits 0 to `last`, whose files `files_at(number)` gives."""
        self.repo = Repo(self.folder.parent / "repo")
        self.shas = [
            self.repo.commit(f"Change {n}", {".gitignore": "build/\n", "NEWS.md": f"{n}\n", **files_at(n)})
            for n in range(last + 1)
        ]

    def capture(self, python, script, *options, **env):
        write(self.folder, {"k.py": script})
        done = self.run("capture", "--force", "--json", "--python", python, *options, "k.py", **env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.json()

    def replay(self, *pythons):
        done = self.run("replay", "--backend", "venv", "--json", "--tvm", ",".join(map(str, pythons)))
        return done.json()["results"]

    def bisect(self, *options):
        """The result, with `number` for the culprit's place in the history."""
        ends = f"{self.shas[0]}..{self.shas[-1]}"
        done = self.run("bisect", ends, "--repo", self.repo.path, "--backend", "venv", "--json", *options)
        assert done.returncode in (0, 1), done.stderr
        found = done.json()
        return {**found, "number": found["culprit"] and self.shas.index(found["culprit"])}
