"""How a rule is named across skills."""


class RuleRef(str):
    """A rule's full name, `skill/rule-id`.

    It is that text, so it prints, sorts and is stored as such. Where a value may name either a rule or a skill,
    as the nodes of the graph do, `isinstance(value, RuleRef)` tells which.
    """

    __slots__ = ()

    @classmethod
    def of(cls, skill: str, rule_id: str) -> "RuleRef":
        return cls(f"{skill}/{rule_id}")

    @classmethod
    def parse(cls, text: str) -> "RuleRef | None":
        """The ref that a text spells. None for a bare name, such as a skill's."""
        return cls(text) if "/" in text else None

    @classmethod
    def written_in(cls, skill: str, target: str) -> "RuleRef":
        """The rule that an author means, who may leave out their own skill and may keep the `.md`."""
        target = target.removesuffix(".md")
        return cls.parse(target) or cls.of(skill, target)

    @property
    def skill(self) -> str:
        return self.partition("/")[0]

    @property
    def id(self) -> str:
        return self.partition("/")[2]

    def seen_from(self, skill: str) -> str:
        """The shortest way to write this ref inside a skill."""
        return self.id if self.skill == skill else str(self)
