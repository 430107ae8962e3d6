"""A bundle is code. Each guard is tried with a bundle that the test itself writes."""

import json
import os
import socket
import subprocess
import sys
import tarfile
import textwrap
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conftest import NEWEST
from plain_scripts import capture, wait_until

from reprokit.bundle import store
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Reproducer
from reprokit.execute import container
from reprokit.execute.local import LocalBackend
from reprokit.execute.run import run_trial
from reprokit.oracle.backends import choose_backend
from reprokit.oracle.judge import Judge
from reprokit.runtime.model import Runtime, RuntimeUnavailable
from reprokit.runtime.packages import install
from reprokit.runtime.releases import require_release
from reprokit.runtime.wheels import wheel_runtime


def strangers(script, **more):
    reproducer = {"command": ["python", "main.py"], "files": {"main.py": textwrap.dedent(script)}}
    fields = {
        "failure": {"kind": "exit", "exit_status": 7},
        "reproducer": reproducer | more.pop("reproducer", {}),
    }
    return Bundle.model_validate(fields | more)


@pytest.fixture
def contained(docker_host, tmp_path):
    packages = tmp_path / "packages"
    packages.mkdir()
    packages.chmod(0o777)
    backend = choose_backend(strangers(""), "docker")

    def run(script, **options):
        reproducer = Reproducer(command=["python", "main.py"], files={"main.py": textwrap.dedent(script)})
        return run_trial(reproducer, Runtime("bare", None, (packages,)), backend, **options)

    return run


@pytest.mark.slow
def test_the_host_is_refused_unless_captured_here_or_trusted(cli, tmp_path, monkeypatch):
    capture(tmp_path, monkeypatch, "raise SystemExit(7)")
    on_host = ("replay", "--tvm", sys.executable, "--backend", "venv")
    assert cli(*on_host, cwd=tmp_path).returncode == 0
    marker = tmp_path / "ran"
    path = tmp_path / "repro.yaml"
    path.write_text(path.read_text().replace("main.py: raise", f"main.py: open('{marker}', 'w'); raise"))
    for command in (on_host, ("shrink", "--backend", "venv"), ("bisect", "0.26..0.27", "--backend", "venv")):
        refused = cli(*command, cwd=tmp_path)
        assert refused.returncode == 2 and "--trust" in refused.stderr
    for command in (("show",), ("extract", path, "out"), ("issue",), ("diff", path, path)):
        assert cli(*command, cwd=tmp_path).returncode in (0, 1)
    assert not marker.exists()
    assert "reproduced" in cli(*on_host, "--trust", cwd=tmp_path).stdout
    assert marker.exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"reproducer": {"variables": {"LD_PRELOAD": "x.so"}}}, "may not set 'LD_PRELOAD'"),
        ({"reproducer": {"variables": {"PYTHONSTARTUP": "x"}}}, "may not set"),
        ({"environment": {"packages": {"--index-url=x": "1"}}}, "not a package name"),
        ({"environment": {"packages": {"x.whl": ""}}}, "not a package name"),
        ({"environment": {"packages": {"numpy": "1 @ file:///x"}}}, "not a version of numpy"),
    ],
)
def test_a_bundles_data_is_validated_even_when_trusted(fields, cause, cli, tmp_path):
    store.create(tmp_path / "repro.yaml", strangers("", **fields))
    done = cli("replay", "--tvm", "0.26.0", "--trust", "--backend", "venv", cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr


@pytest.mark.slow
def test_a_real_bug_replays_in_a_container(docker_host, captured, cli):
    done = cli("replay", captured("tvmscript_slice_copy"), "--tvm", NEWEST, "--json")
    (result,) = done.json()["results"]
    assert (result["verdict"], result["backend"], result["version"]) == ("reproduced", "docker", NEWEST)
    assert "Backend: docker" in done.stderr


def test_a_container_sees_the_same_frames_as_the_host(docker_host, captured):
    bundle = store.load(captured("tvmscript_slice_copy"))
    backend = choose_backend(bundle, "docker")
    runtime = wheel_runtime(require_release(NEWEST), bundle, container_python=backend.container_python())
    assert run_trial(bundle.reproducer, runtime, backend).failure.frames == bundle.failure.frames


def test_a_strangers_packages_never_start_on_the_host(docker_host, tmp_path, monkeypatch):
    marker = tmp_path / "started"
    with zipfile.ZipFile(tmp_path / "eager-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("eager.pth", f"import os; os.mkdir({str(marker)!r})\n")
        wheel.writestr("eager-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: eager\nVersion: 1\n")
        wheel.writestr(
            "eager-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr("eager-1.dist-info/RECORD", "")
    with tarfile.open(tmp_path / "unbuilt-1.tar.gz", "w:gz") as archive:
        (tmp_path / "setup.py").write_text(f"import os; os.mkdir({str(marker)!r})")
        archive.add(tmp_path / "setup.py", "unbuilt-1/setup.py")
    for name, value in {
        "REPROKIT_CACHE": tmp_path / "cache",
        "UV_FIND_LINKS": tmp_path,
        "UV_OFFLINE": 1,
    }.items():
        monkeypatch.setenv(name, str(value))
    runtime = install(
        ["eager==1"], label="eager", python="{}.{}".format(*sys.version_info), for_container=True
    )
    assert runtime.packages == {"eager": "1"}
    assert run_trial(strangers("").reproducer, runtime, LocalBackend()).obstacle
    with pytest.raises(RuntimeUnavailable, match="wheels"):
        install(["unbuilt==1"], label="unbuilt", for_container=True)
    assert not marker.exists()


def test_a_container_has_no_network_privilege_or_writable_mount(contained, tmp_path, monkeypatch):
    monkeypatch.setenv("HOST_SECRET", "x")
    with socket.create_server(("127.0.0.1", 0)) as server:
        outcome = contained(f"""
            import json, os, socket
            status = dict(line.split(":", 1) for line in open("/proc/self/status"))
            places = ["/", "/etc", "/var/tmp", "/reprokit/probe", "/reprokit/input", "{tmp_path}/packages", "."]
            print(json.dumps({{
                "interfaces": [name for _, name in socket.if_nameindex() if name.startswith(("lo", "e"))],
                "reaches host": socket.socket().connect_ex(("127.0.0.1", {server.getsockname()[1]})) == 0,
                "root": os.getuid() == 0,
                "capabilities": int(status["CapBnd"], 16),
                "no new privileges": int(status["NoNewPrivs"]),
                "writable": [place for place in places if os.access(place, os.W_OK)],
                "sees host variable": "HOST_SECRET" in os.environ,
            }}))
        """)
    assert json.loads(outcome.output) == {
        "interfaces": ["lo"],
        "reaches host": False,
        "root": False,
        "capabilities": 0,
        "no new privileges": 1,
        "writable": ["."],
        "sees host variable": False,
    }


def test_running_out_of_memory_is_not_the_bug(contained):
    outcome = contained("x = b'x' * (600 << 20)", memory_limit=128 << 20)
    killed = strangers("", failure={"kind": "crash", "type": "SIGKILL"})
    assert Judge(killed)(outcome).verdict == "unavailable" and "memory" in outcome.obstacle


@pytest.mark.slow
def test_processes_output_and_time_are_limited(contained, monkeypatch):
    monkeypatch.setattr(container, "MOST_PROCESSES", 16)
    monkeypatch.setattr(container, "MOST_OUTPUT_BYTES", 1 << 20)
    many = contained("import subprocess\n[subprocess.Popen(['sleep', '30']) for _ in range(40)]")
    assert many.failure.type == "BlockingIOError"
    assert "limit on output" in contained("for _ in range(100): print('x' * 100_000)").obstacle
    stuck = contained("import time\ndef stuck(): time.sleep(600)\nstuck()", time_limit=4).failure
    assert (stuck.kind, stuck.frames[-1].function) == ("hang", "stuck")


def test_links_pipes_and_nonsense_among_the_records_do_not_reach_the_host(contained, tmp_path):
    (tmp_path / "private").write_text('{"event": "exception", "type": "Leaked", "message": "private"}\n')
    outcome = contained(f"""
        import json, os
        os.chdir(json.loads(os.environ["REPROKIT_PROBE"])["folder"])
        os.symlink("{tmp_path}/private", "90.events")
        os.mkfifo("91.events")
        open("92.events", "w").write("[" * 100_000 + '\\n{{"event": "tvm", "version": [1]}}')
        raise SystemExit(7)
    """)
    assert Judge(strangers(""))(outcome).verdict == "reproduced"


def test_a_gpu_that_the_engine_lacks_is_unavailable(contained, docker_host):
    if "nvidia" in docker_host.info()["Runtimes"]:
        pytest.skip("this engine has GPUs")
    assert "no GPU" in contained("", probe={"devices": ["cuda"]}).obstacle


def test_no_container_outlives_a_killed_reprokit(docker_host, tmp_path):
    name = f"sleeper-{os.getpid()}.py"
    script = {"command": ["python", name], "files": {name: "import time; time.sleep(600)"}}
    store.create(tmp_path / "repro.yaml", strangers("", reproducer=script))
    code = (
        "from reprokit import api; from reprokit.oracle.backends import *; from reprokit.execute.run import *\n"
        "bundle = api.load(); run_trial(bundle.reproducer, Runtime('bare', None), choose_backend(bundle, 'docker'))"
    )

    def ours():
        listed = docker_host.api.containers(all=True, filters={"label": container.LABEL})
        return [each["State"] for each in listed if name in each["Command"]]

    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as process:
        wait_until(lambda: ours() == ["running"], 300)
        process.kill()
    wait_until(lambda: not ours())


@pytest.mark.parametrize(
    ("about", "named"),
    [
        ({"Components": [{"Name": "Podman Engine"}]}, "Podman"),
        ({"MemoryLimit": False, "PidsLimit": False}, "cannot limit memory or processes"),
    ],
)
def test_an_engine_that_would_drop_part_of_the_sandbox_is_refused(cli, tmp_path, about, named):
    class Engine(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"ApiVersion": "1.41", **about}).encode())

    store.create(tmp_path / "repro.yaml", strangers(""))
    with HTTPServer(("127.0.0.1", 0), Engine) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        engine = {"DOCKER_HOST": f"tcp://127.0.0.1:{server.server_port}"}
        done = cli("replay", "--tvm", sys.executable, "--backend", "docker", cwd=tmp_path, env=engine)
        server.shutdown()
    assert done.returncode == 3 and named in done.stderr
