"""The page of each rule: its full text, its contract, and its place in the graph."""

from dataclasses import dataclass

from markupsafe import Markup

from rulefold.base.settings import Examples
from rulefold.compiler.render import bodies
from rulefold.compiler.render.links import Linker
from rulefold.markdown.titles import github_anchor
from rulefold.model import layout
from rulefold.model.catalog import Entry
from rulefold.model.ref import RuleRef
from rulefold.model.rule import Rule
from rulefold.reports.diagrams import Diagram, Edge
from rulefold.reports.measure.reads import ReadingModel
from rulefold.reports.site import addresses
from rulefold.reports.site.drawing.picture import MOST_EDGES, Picture, draw
from rulefold.reports.site.links import PageLinks, SiteMap
from rulefold.reports.site.templating import Templates
from rulefold.reports.site.text.article import Article
from rulefold.reports.site.text.inline import Anchors
from rulefold.reports.site.text.marks import marks_by_line

_TOP_LEVEL = 3  # below the page's title, and the heading of the rule's layer


@dataclass(frozen=True)
class RulePages:
    """Makes the page of any rule of one build."""

    reader: ReadingModel
    templates: Templates
    site_map: SiteMap
    linker: Linker
    examples: Examples
    edges: dict[str, list[Edge]]
    """Those that lead to or from each rule."""

    def page(self, entry: Entry) -> dict[str, bytes]:
        build = self.reader.build
        rule = build.rules[entry.ref]
        path = addresses.rule_page(entry.ref)
        anchors = Anchors()
        full, contract = self._texts(rule, entry, anchors)
        siblings = build.catalog.skills[entry.skill].rules
        place = entry.number - 1
        return self.templates.page(
            "rule.html",
            path,
            entry=entry,
            rule=rule,
            skill=self.linker.skills[entry.skill],
            title_anchor=anchors.claim(github_anchor(entry.title)),
            full=full,
            full_tokens=build.tokens(entry.page(layout.RULES)),
            contract=contract,
            contract_tokens=self.reader.tokens(build.parts(entry.page(layout.CONTRACTS))),
            incoming=[edge for edge in self.edges.get(entry.ref, ()) if edge.target == entry.ref],
            picture=self._picture(entry),
            previous=siblings[place - 1] if place > 0 else None,
            following=siblings[place + 1] if place + 1 < len(siblings) else None,
        )

    def _texts(self, rule: Rule, entry: Entry, anchors: Anchors) -> tuple[Markup, Markup]:
        """The full rule and the contract. The full rule comes first, and so has the ids that links lead to."""
        page_in_skill = layout.rule_page(layout.RULES, rule.id)
        lines = self.linker.lines(entry.skill, rule.body, page_in_skill)
        root = addresses.way_to_root(addresses.rule_page(entry.ref))
        links = PageLinks(self.site_map, entry.page(layout.RULES), root)
        marks = marks_by_line(rule, self.examples)
        full = Article(links, _TOP_LEVEL, anchors, marks).html("\n".join(lines))

        # In the place of each long block of code, the contract has a link to the full rule.
        to_blocks = iter([f"#{mark.anchor}" for mark in marks.values() if mark.anchor])
        own_links = {f"../{page_in_skill}": to_blocks}
        contract = Article(links, _TOP_LEVEL, anchors, own_links=own_links).html(bodies.contract(rule, lines))
        return full, contract

    def _picture(self, entry: Entry) -> Picture | None:
        edges = self.edges.get(entry.ref, [])
        if not 0 < len(edges) <= MOST_EDGES:
            return None
        ends = {end for edge in edges for end in (edge.source, edge.target)}
        rules = [self.reader.catalog.rules[RuleRef(ref)] for ref in sorted(ends)]
        return draw(Diagram(rules, edges))
