"""A lyrics site on this machine, for timing `kashi scrape`."""

import html
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

RECIPE = """
[scrape]
contact = "benchmark@example.org"
pace = 0

[[scrape.source]]
name = "imitation"
lyrics = "site"
site = {{ index = "http://127.0.0.1:{port}/", song-link = "a", text = "pre" }}
"""


@contextmanager
def serve_songs(songs: Sequence[str]) -> Iterator[str]:
    """Serves an index and a page for each song, and gives the text of a recipe that reads them."""
    pages = {f"/{number}": f"<pre>{html.escape(song)}</pre>" for number, song in enumerate(songs)}
    pages["/"] = "".join(f'<a href="{path}">Song {path[1:]}</a>' for path in pages)
    pages["/robots.txt"] = ""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            body = pages[self.path].encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Keeps quiet."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield RECIPE.format(port=server.server_port)
        finally:
            server.shutdown()
