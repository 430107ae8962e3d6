"""A package index on this machine's loopback address, with wheels that are made on the spot."""

import hashlib
import io
import json
import ssl
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def wheel(name, version, requires=(), python=">=3.8"):
    """Return the file name and the bytes of a wheel whose module knows its own version."""
    module = name.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    fields = [f"Name: {name}", f"Version: {version}", f"Requires-Python: {python}"]
    fields += [f"Requires-Dist: {line}" for line in requires]
    files = {
        f"{module}/__init__.py": f"version = {version!r}\n",
        f"{info}/METADATA": "\n".join(["Metadata-Version: 2.1", *fields, ""]),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return f"{module}-{version}-py3-none-any.whl", content.getvalue()


class LocalIndex:
    """Like PyPI, it serves metadata apart from the wheels, so `downloaded` holds only what was installed."""

    def __init__(self, certificate=None):
        self.pages, self.files, self.downloaded = {}, {}, []
        self.asked, self.answering = threading.Event(), threading.Event()
        self.answering.set()
        index = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                index.asked.set()
                index.answering.wait()
                kind, body = index._answer(self.path.replace("%2B", "+"))
                self.send_response(200 if body else 404)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *arguments: None
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()

    def add(self, name, version, *requires, python=">=3.8", uploaded=None, size=None, folder="simple"):
        """`size` is only claimed. Pages outside the folder `simple` are HTML, as PyTorch's are."""
        file, content = wheel(name, version, requires, python)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            metadata = archive.read(next(path for path in archive.namelist() if path.endswith("METADATA")))
        self.files |= {f"/files/{file}": content, f"/files/{file}.metadata": metadata}
        entry = {"filename": file, "url": f"/files/{file}", "requires-python": python, "core-metadata": True}
        entry["hashes"] = {"sha256": hashlib.sha256(content).hexdigest()}
        entry |= {"upload-time": f"{uploaded}T00:00:00Z"} if uploaded else {}
        entry |= {"size": int(size)} if size else {}
        self.pages.setdefault(f"/{folder}/{name}/", []).append(entry)

    def _answer(self, path):
        if path.endswith(".whl"):
            self.downloaded.append(path.removeprefix("/files/"))
        if path not in self.pages:
            return "application/octet-stream", self.files.get(path, b"")
        if path.startswith("/simple/"):
            page = {"meta": {"api-version": "1.1"}, "name": path.split("/")[2], "files": self.pages[path]}
            return "application/vnd.pypi.simple.v1+json", json.dumps(page).encode()
        links = (f'<a href="{file["url"]}" data-core-metadata="true">wheel</a>' for file in self.pages[path])
        return "text/html", "".join(links).encode()
