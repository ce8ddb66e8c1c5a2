import posixpath
import re
from html import unescape
from urllib.parse import unquote

import pytest
from helpers import REPOSITORY


class Visitor:
    """A browser on a project's site. Errors, console messages and requests to the network gather in `problems`."""

    def __init__(self, page, project):
        self.page, self.project, self.problems = page, project, []
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: self.problems.append(error))
        page.on("console", lambda message: self.problems.append(message.text))
        page.on("request", self._note_if_remote)

    def _note_if_remote(self, request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            self.problems.append(request.url)

    def open(self, address):
        self.page.goto(f"{(self.project.root / 'site').as_uri()}/{address}")
        return self.page

    def refs(self, selector):
        return self.page.locator(f"{selector} > li").evaluate_all("rows => rows.map((row) => row.dataset.ref)")

    def search(self, query):
        self.page.get_by_label("Search").fill(query)
        return self.refs("#list")

    def use_a_phone(self):
        self.page.set_viewport_size({"width": 360, "height": 740})

    def sees(self, selector):
        """Whether all of an element is on the screen, with nothing over its middle."""
        return self.page.locator(selector).first.evaluate(
            """(element) => {
                const { left, top, right, bottom } = element.getBoundingClientRect();
                const isInside = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
                return isInside && element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
            }"""
        )


@pytest.fixture
def visitor(page, project):
    visitor = Visitor(page, project)
    yield visitor
    assert visitor.problems == []


@pytest.fixture
def shipped(project):
    """A project with the example handbooks, and their site."""
    for file in (REPOSITORY / "skills").rglob("*.*"):
        project.write(file.relative_to(REPOSITORY), file.read_bytes())
    project.run("site", "--to", "site")
    return project


@pytest.fixture
def dead_ends(project):
    """Gives each address on the site's pages that leads to no file of the site, or to no id there."""

    def find():
        files = project.tree("site")
        pages = {path: content.decode() for path, content in files.items() if path.endswith(".html")}
        ids = {path: set(map(unescape, re.findall(r'<\w[^<>]* id="([^"]*)"', html))) for path, html in pages.items()}
        found = []
        for path, html in pages.items():
            for address in re.findall(r'<\w[^<>]* (?:href|src)="(?!\w+:)([^"]*)"', html):
                file, _, fragment = unescape(address).partition("#")
                name = unquote(file.partition("?")[0])
                target = posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) if name else path
                if target not in files or (fragment and unquote(fragment) not in ids[target]):
                    found.append(f"{path}: {address}")
        return found

    return find
