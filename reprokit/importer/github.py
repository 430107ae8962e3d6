"""An issue's text through GitHub's REST API."""

import os
import re
from collections.abc import Callable

import requests
from pydantic import BaseModel, TypeAdapter, ValidationError

from reprokit.errors import InputError, MachineError
from reprokit.importer.attachments import Attached, attachment_links, collect

_ISSUE_URL = re.compile(
    r"(?:https?://)?(?:www\.)?github\.com/(?P<repository>\w[\w-]*/(?!\.+/)[\w.-]+)/(?:issues|pull)/(?P<number>\d+)/?"
    r"(?:\?[^#]*)?(?:#issuecomment-(?P<comment>\d+)|#.*)?",
    re.IGNORECASE | re.ASCII,
)
_TIMEOUT_SECONDS = 30
_PAGE_SIZE = 100
_MOST_PAGES = 5


class _User(BaseModel):
    login: str


class _Post(BaseModel):
    """An issue or a comment. An empty body is null, and so is a deleted user."""

    title: str = ""
    body: str | None = None
    user: _User | None = None
    comments: int = 0


def _api_refusal(response: requests.Response, address: str) -> Exception:
    status = response.status_code
    if status in (404, 410):
        return InputError(f"GitHub has no issue at {address}; for a private repository, set GH_TOKEN")
    if status == 401:
        return InputError("GitHub refused the token in GH_TOKEN or GITHUB_TOKEN; renew or unset it")
    limited = response.headers.get("x-ratelimit-remaining") == "0" or "retry-after" in response.headers
    if status == 429 or (status == 403 and limited):
        return MachineError("GitHub's rate limit is used up; set GH_TOKEN, or try again later")
    return MachineError(f"GitHub answered {status} for {address}; save the issue as a file and import that")


def _file_refusal(response: requests.Response, address: str) -> Exception:
    return MachineError(f"GitHub answered {response.status_code}")


def _download(
    url: str,
    headers: dict[str, str],
    address: str,
    limit: int,
    refusal: Callable[[requests.Response, str], Exception],
) -> bytes:
    raw = bytearray()
    try:
        with requests.get(url, headers=headers, timeout=_TIMEOUT_SECONDS, stream=True) as response:
            if response.status_code != 200:
                raise refusal(response, address)
            for chunk in response.iter_content(1 << 16):
                raw += chunk
                if len(raw) > limit:
                    raise InputError(f"{address} is over the size limit of {limit >> 20} MiB")
    except requests.RequestException as error:
        why = type(error).__name__
        raise MachineError(f"cannot reach GitHub ({why}); save the issue as a file and import that") from None
    return bytes(raw)


def _get(path: str, address: str, limit: int) -> bytes:
    root = os.environ.get("GITHUB_API_URL") or "https://api.github.com"
    headers = {"Accept": "application/vnd.github+json", "User-Agent": "reprokit"}
    if token := (os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN") or "").strip():
        headers["Authorization"] = f"Bearer {token}"
    return _download(f"{root.rstrip('/')}/{path}", headers, address, limit, _api_refusal)


def fetch_attachments(text: str) -> Attached:
    """Only files that GitHub itself holds are fetched, and never with the token."""
    return collect(
        attachment_links(text),
        lambda url, limit: _download(url, {"User-Agent": "reprokit"}, "it", limit, _file_refusal),
    )


def _follow_ups(path: str, issue: _Post, address: str, limit: int) -> list[_Post]:
    """The reporter's own comments, where the script often is. Other people's are about other machines."""
    comments: list[_Post] = []
    for page in range(1, min(-(-issue.comments // _PAGE_SIZE), _MOST_PAGES) + 1):
        raw = _get(f"{path}/comments?per_page={_PAGE_SIZE}&page={page}", address, limit)
        comments += TypeAdapter(list[_Post]).validate_json(raw)
    return [comment for comment in comments if issue.user and comment.user == issue.user]


def fetch_issue(url: str, limit: int) -> tuple[str, str, str]:
    """The address, the title and the text. A link to one comment gives that comment alone."""
    found = _ISSUE_URL.fullmatch(url)
    if not found:
        example = "https://github.com/OWNER/NAME/issues/NUMBER"
        raise InputError(f"only a URL like {example} can be fetched; save other reports as a file")
    issues, comment = f"repos/{found['repository']}/issues", found["comment"]
    path = f"{issues}/comments/{comment}" if comment else f"{issues}/{found['number']}"
    address = f"https://github.com/{found['repository']}/issues/{found['number']}"
    address += f"#issuecomment-{comment}" if comment else ""
    try:
        post = _Post.model_validate_json(_get(path, address, limit))
        posts = [post, *_follow_ups(path, post, address, limit)]
    except ValidationError:
        raise MachineError(f"the answer for {address} is not GitHub's; is a proxy in the way?") from None
    return address, post.title, "\n\n".join(post.body or "" for post in posts)[:limit]
