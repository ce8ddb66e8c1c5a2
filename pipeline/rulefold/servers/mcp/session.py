"""What the tools of one running server share."""

import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from rulefold.base.settings import Settings
from rulefold.base.tokens import count_tokens
from rulefold.files import usage_log
from rulefold.model.ref import RuleRef
from rulefold.project.registry.client import Client
from rulefold.project.root import Workplace
from rulefold.selection.library import Library
from rulefold.selection.opening import Origin, open_library
from rulefold.selection.review.run import Reviewer


@dataclass(frozen=True)
class Session:
    """One client's connection to one project."""

    settings: Settings
    origin: Origin
    workplace: Workplace
    """Where the client started the server, which itself runs in the project's root."""
    conversation: str = field(default_factory=lambda: uuid.uuid4().hex)
    given: set[RuleRef] = field(default_factory=set)
    """The rules whose text the client has had, which `review` then only names."""
    notices: list[str] = field(default_factory=list)
    """What the running call has to say of its rules, such as that they may not be the approved ones."""

    def library(self) -> Library:
        """The rules as they are now. They are opened for each call, since they may change while a client runs."""
        library = open_library(self.settings, self.origin)
        if library.notice:
            self.notices.append(library.notice)
        return library

    def reviewer(self) -> Reviewer:
        return Reviewer.of(self.library(), self.settings)

    def registry(self) -> Client:
        return Client.of(self.settings)

    def log(self, event: str, texts: Mapping[RuleRef, str]) -> None:
        """Note for `stats` that the agent was given these texts."""
        if not self.settings.hooks.log:
            return
        costs = count_tokens(list(texts.values()), self.settings.tokenizer)
        uses = [usage_log.Use(event=event, subject=ref, tokens=cost) for ref, cost in zip(texts, costs, strict=True)]
        with suppress(OSError):  # the answer matters more than its log line
            usage_log.record(str(self.workplace.root), self.conversation, uses)
