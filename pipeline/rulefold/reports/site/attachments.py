"""Pages for the other files that the rules link to. Each shows its file, so that no browser opens the file itself."""

import posixpath
from base64 import b64encode
from urllib.parse import quote

from markupsafe import Markup

from rulefold.base import limits
from rulefold.base.text import as_text, canonical
from rulefold.files.sources import is_page
from rulefold.markdown.frontmatter import body_offset
from rulefold.model.closure import closure
from rulefold.reports.site import addresses
from rulefold.reports.site.images import is_image, safe_image
from rulefold.reports.site.links import PageLinks, SiteMap, image_path
from rulefold.reports.site.templating import Templates
from rulefold.reports.site.text.article import Article
from rulefold.reports.site.text.code import highlighted


def attachment_files(site_map: SiteMap, templates: Templates) -> dict[str, bytes]:
    """The files for all that the pages so far link to, and for all that those link to in turn."""
    files: dict[str, bytes] = {}

    def add(path: str) -> list[str]:
        files.update(_files_for(path, site_map, templates))
        return site_map.take_attachments()

    closure(site_map.take_attachments(), add)
    return files


def _files_for(path: str, site_map: SiteMap, templates: Templates) -> dict[str, bytes]:
    page = addresses.attachment(path)
    root = addresses.way_to_root(page)
    skill, _, name = path.partition("/")

    def showing(**what: object) -> dict[str, bytes]:
        return templates.page("attachment.html", page, skill=skill, name=name, **what)

    if path in site_map.folders:
        held = sorted(site_map.folders[path])
        return showing(listing={posixpath.basename(inner): site_map.page_of(inner) for inner in held})
    content = site_map.build.files[path]
    if is_image(path):
        return showing(image=quote(image_path(path))) | {image_path(path): safe_image(path, content)}
    text = as_text(canonical(content))
    if text is None or len(content) > limits.RULE_BYTES:
        return showing(download=b64encode(canonical(content)).decode(), file_name=posixpath.basename(path))
    if is_page(path):
        return showing(html=_document(text, PageLinks(site_map, path, root)))
    return showing(html=_as_code(text, language=posixpath.splitext(path)[1].removeprefix(".")))


def _document(text: str, links: PageLinks) -> Markup:
    start = body_offset(text)
    frontmatter = _as_code(text[:start], "yaml") if start else Markup()
    return frontmatter + Article(links, top_level=2).html(text[start:])


def _as_code(text: str, language: str) -> Markup:
    return Markup('<div class="code">{}</div>').format(highlighted(text, language))
