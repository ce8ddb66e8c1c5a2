"""Read all the rule files of one skill."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from rulefold.base.diagnostics import Diagnostic, Report
from rulefold.base.memo import fingerprint, remembered
from rulefold.base.progress import counted
from rulefold.base.settings import Examples
from rulefold.compiler.parse.overrides import SkillOverrides
from rulefold.compiler.parse.rule import parse_rule
from rulefold.compiler.parse.rule_ids import rule_ids
from rulefold.compiler.parse.texts import SkillTexts
from rulefold.model.delivery import Delivery
from rulefold.model.keys import RULE_SPELLINGS
from rulefold.model.rule import Rule
from rulefold.model.skill import Section, WithdrawnRule

_RULES_WORTH_A_PROGRESS_LINE = 500


class _ParsedRule(NamedTuple):
    """A rule, if it could be parsed, and the diagnostics that must be remembered with it."""

    rule: Rule | None
    diagnostics: tuple[Diagnostic, ...]


class RuleReader(Struct, frozen=True):
    """Parses the rule files of one skill. Where a memo is kept, it parses only those that changed."""

    skill: str
    texts: SkillTexts
    sections: Sequence[Section]
    examples: Examples
    defaults: Delivery
    overrides: SkillOverrides

    def read_all(self, paths: Sequence[str], report: Report) -> tuple[list[Rule], dict[str, WithdrawnRule]]:
        """The rules that can be parsed, and the disabled ones by id. Those are not read, so they may be faulty."""
        folder, made = self.texts.folder, self.texts.made
        context = fingerprint(repr((self.skill, folder.location, self.sections, self.examples, self.defaults)))
        ids = rule_ids(paths)
        rules, disabled = [], {}
        for path in counted(paths, f"reading {self.skill}", at_least=_RULES_WORTH_A_PROGRESS_LINE):
            override = self.overrides.for_rule(ids[path])
            if override and override.disables:
                disabled[ids[path]] = WithdrawnRule(path, override.at)
                continue
            source = made.get(path) or folder.files[path]
            depends_on = (context, path, ids[path], source, repr(override))
            rule, diagnostics = remembered(_ParsedRule, depends_on, self._parse_rule_file, path, ids[path])
            if rule and rule.has_aliases:
                rule, diagnostics = self._parse_rule_file(path, ids[path])
            report.extend(diagnostics)
            if rule:
                rules.append(rule)
        self.texts.used.update(path for path in paths if path not in made)  # a remembered rule's file was not read
        return rules, disabled

    def _parse_rule_file(self, path: str, rule_id: str) -> _ParsedRule:
        rule, report = None, Report()
        with report.collecting():
            text, at = self.texts.read(path, RULE_SPELLINGS, report)
            override = self.overrides.for_rule(rule_id)
            rule = parse_rule(
                self.skill, text, path, at, self.sections, self.examples, report, self.defaults, rule_id, override
            )
        return _ParsedRule(rule, report.diagnostics)
