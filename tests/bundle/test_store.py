import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from reprokit.bundle import store, yaml_text
from reprokit.bundle.files import contents, write_files
from reprokit.bundle.model import Bundle, Replay
from reprokit.bundle.reproducer import Reproducer
from reprokit.bundle.schema import schema_text
from reprokit.errors import InputError

SCHEMA = Path(__file__).parents[2] / "docs/bundle.schema.json"
FIXTURES = sorted((Path(__file__).parent / "format1").glob("*.yaml"))


def sample(text="import tvm \n\tx = 'é'\n```\n", created="now"):
    return Bundle.model_validate(
        {
            "failure": {"kind": "exception", "type": "ValueError", "message": text, "pass": "Simplify"},
            "reproducer": {"command": ["python", text], "files": {"main.py": text}},
            "environment": {
                "tvm": {"version": "0.20", "commit": "0123456"},
                "build_flags": {"USE_VULKAN": {"value": "ON", "source": "config.cmake"}},
            },
            "attachments": {text: text},
            "created": created,
        }
    )


def load_bytes(tmp_path, raw):
    (tmp_path / "bundle.txt").write_bytes(raw)
    return store.load(tmp_path / "bundle.txt")


TRICKY = st.lists(
    st.sampled_from([*" \t\n\r#-:|'\"a0\0\x1b\x85\u2028\ufeffé😀", "null", "---", "...", "```", "ON"])
)


@pytest.mark.slow
@given(st.text() | TRICKY.map("".join))
def test_any_text_comes_back_the_same_here_and_in_a_standard_reader(text):
    written = store.dumps(sample(text))
    assert store.loads(written) == sample(text)
    assert yaml.safe_load(written)["reproducer"]["files"]["main.py"] == text


def test_the_failure_is_at_the_top_and_code_with_trailing_spaces_is_a_block():
    lines = store.dumps(sample()).split("\n")
    assert lines[1:3] == ["format: 1", "failure:"]
    assert lines[lines.index("    main.py: |") + 1] == "      import tvm "


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: f"Here it is:\n\n````yaml\n{text}````\nThanks!\n".encode(),
        lambda text: text.rstrip().encode(),
        lambda text: (
            text.replace("'0.20'", "0.20").replace("'ON'", "ON").replace("'0123456'", "0123456").encode()
        ),
        lambda text: json.dumps(yaml.safe_load(text)).encode(),
        lambda text: yaml.safe_dump(yaml.safe_load(text)).encode(),
    ],
    ids=["crlf", "bom", "powershell", "utf16-bare", "fence", "no-newline", "by-hand", "json", "other-writer"],
)
def test_a_bundle_as_people_hand_it_over_reads_like_the_clean_one(tmp_path, saved):
    assert load_bytes(tmp_path, saved(store.dumps(sample()))) == sample()


def test_a_bundle_cut_short_anywhere_is_refused(tmp_path):
    raw = store.dumps(sample()).encode().rstrip()
    for length in range(len(raw)):
        with pytest.raises(InputError, match=r"cut short|empty"):
            load_bytes(tmp_path, raw[:length])


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("<!DOCTYPE html><html>", "web page"),
        ("format: 1\nformat: 1\n", "line 2: duplicate key 'format'"),
        ("format: 2\nnovel: x\n", "upgrade reprokit"),
        ("format: one\n", "'format' must be 1"),
        ("- a\n", "not a reprokit bundle"),
        ("format: 1\nfailure: {kind: odd}\n", "failure.kind: .*reproducer: missing"),
        ("format: 1\n---\nformat: 1\n", "2 YAML documents"),
        ("format: [1\n", "not valid YAML: line"),
        ("format: 1\0", "not valid YAML"),
        ("[" * 100_000, "nest"),
        ("[" * 40 + "]" * 40, "nested deeper than the limit of 32"),
        (LAUGHS, "over the limit of 1,000,000 values"),
        ("a: &a x\nb: [" + "*a, " * 2000 + "]", "1,000 aliases"),
        ("a: &a [*a]", "does not refer to a value that ended before it"),
        ("? [a]\n: b", "a key must be text"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input_names_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load_bytes(tmp_path, text.encode())


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.yaml").open("wb") as stream:
        stream.truncate(yaml_text.MAX_BYTES * 100)
    with pytest.raises(InputError, match="size limit of 64 MiB"):
        store.load(tmp_path / "huge.yaml")


@pytest.mark.parametrize(
    "name", ["../x", "/etc/x", "a/../../x", "C:\\x", "a\\..\\x", "", "a//b", "nul", ".git/config"]
)
def test_a_file_name_cannot_leave_the_folder(name):
    fields = {"format": 1, "failure": {"kind": "exit"}, "reproducer": {"command": [], "files": {name: ""}}}
    with pytest.raises(InputError, match="the file name"):
        store.loads(json.dumps(fields))


def test_files_are_not_written_through_a_link_or_over_other_work(tmp_path):
    for folder in ("out", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "out/lib").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "out/mine.py").write_text("mine")
    for name, cause in (("lib/x.py", "through a link"), ("mine.py", "exists and differs")):
        with pytest.raises(InputError, match=cause):
            write_files(Reproducer(command=[], files={"first.py": "", name: "theirs"}), tmp_path / "out")
    assert sorted(path.name for path in tmp_path.glob("*/*")) == ["lib", "mine.py"]
    assert (tmp_path / "out/mine.py").read_text() == "mine"


def test_a_new_bundle_keeps_the_earlier_ones(tmp_path):
    path = tmp_path / "repro.yaml"
    kept = [store.create(path, sample(created=when)) for when in "abc"]
    assert [store.load(each).created for each in (*kept[1:], path)] == ["a", "b", "c"]
    assert store.create(path, sample(created="d"), overwrite=True) is None


def test_updates_at_once_lose_nothing(tmp_path):
    store.create(tmp_path / "repro.yaml", sample())

    def add(number):
        result = Replay(tvm=str(number), verdict="passed")
        store.update(tmp_path / "repro.yaml", lambda bundle: bundle.replays.append(result))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(16)))
    assert {result.tvm for result in store.load(tmp_path / "repro.yaml").replays} == set(map(str, range(16)))


def test_a_result_never_lands_in_another_capture(tmp_path):
    store.create(tmp_path / "repro.yaml", sample(created="later"))
    with pytest.raises(InputError, match="replaced by another capture"):
        store.update(tmp_path / "repro.yaml", lambda bundle: None, based_on=sample(created="earlier"))


def test_the_published_schema_is_the_models():
    assert json.loads(SCHEMA.read_text()) == json.loads(schema_text()), "run `make docs`"


def test_there_is_a_format_1_fixture_of_every_kind():
    kinds = {store.load(path).failure.kind for path in FIXTURES}
    assert kinds == {"exception", "crash", "hang", "mismatch", "exit", "log", "slow"}


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.slow
@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_a_released_bundle_opens_whole(path, cli, tmp_path):
    """These files are never edited: every later release must open them."""
    written, bundle = yaml.safe_load(path.read_text()), store.load(path)
    jsonschema.validate(written, json.loads(SCHEMA.read_text()))
    assert holds(bundle.as_json(), written)
    assert store.loads(store.dumps(bundle)) == bundle
    assert "### Steps to reproduce" in cli("issue", path).stdout
    assert cli("extract", path, tmp_path).returncode == 0
    assert all((tmp_path / name).read_bytes() == raw for name, raw in contents(bundle.reproducer).items())
