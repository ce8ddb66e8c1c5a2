"""The page of each skill: its rules by section, and the text that stands around them."""

from markupsafe import Markup

from rulefold.base.text import as_text, canonical
from rulefold.compiler.render.links import Linker
from rulefold.markdown.frontmatter import body_offset
from rulefold.markdown.titles import github_anchor
from rulefold.model import layout
from rulefold.model.document import Document
from rulefold.model.skill import Skill
from rulefold.reports.site import addresses
from rulefold.reports.site.contents import entries_by_section
from rulefold.reports.site.links import PageLinks, SiteMap
from rulefold.reports.site.templating import Templates
from rulefold.reports.site.text.article import Article


def page_of_skill(skill: Skill, templates: Templates, site_map: SiteMap, linker: Linker) -> dict[str, bytes]:
    build = site_map.build
    path = addresses.skill_page(skill.name)
    router = layout.in_skill(skill.name, layout.ROUTER)
    article = Article(PageLinks(site_map, router, addresses.way_to_root(path)), top_level=3)

    def as_html(document: Document) -> Markup:
        return article.html("\n".join(linker.lines(skill.name, document, layout.NOTES)))

    own_page = Markup()
    if not skill.rules:  # it is installed as it is, so its own page is all that there is to show
        text = as_text(canonical(build.files.get(router, b""))) or ""
        own_page = article.html(text[body_offset(text) :])

    return templates.page(
        "skill.html",
        path,
        skill=skill,
        routing=build.catalog.skills.get(skill.name),
        entries=entries_by_section(skill, build),
        guide=site_map.page_of(layout.in_skill(skill.name, layout.GUIDE)) if skill.rules else None,
        own_page=own_page,
        as_html=as_html,
        anchor_for=lambda heading: article.anchors.claim(github_anchor(heading)),
    )
