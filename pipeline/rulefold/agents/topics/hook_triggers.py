"""Topics for the hook's table. The hook reads a topic's file when it is due, so an edit of its text needs no sync."""

from collections.abc import Sequence

from rulefold.agents.loading import loads
from rulefold.agents.topics.files import topics_in_reach
from rulefold.base.globs import compiled_all
from rulefold.base.impact import Impact
from rulefold.files.project_files import ProjectFiles
from rulefold.model.agents import AGENTS, HOOKED_AGENTS
from rulefold.model.hook_table import CommandTrigger, IntentTrigger, Item, PathTrigger, TopicTriggers
from rulefold.model.topic import Topic


def topic_triggers(topics: Sequence[Topic], project: ProjectFiles) -> TopicTriggers:
    table = TopicTriggers(items={}, paths=[], intents=[], commands=[])
    for topic in topics:
        # This text was once there before any write, so it ranks with the rules for which a first write is denied.
        table["items"][topic.page] = Item(
            page=topic.page, version="", tokens=0, rank=Impact.CRITICAL.rank, never=[], lazy=[], native=[]
        )
        triggers = topic.triggers
        if triggers.paths:
            patterns = compiled_all(triggers.paths)
            table["paths"].append(PathTrigger(patterns=patterns, items=[topic.page]))
        if triggers.intent:
            table["intents"].append(IntentTrigger(phrases=list(triggers.intent), skill=topic.page, rules=[]))
        if triggers.commands:
            table["commands"].append(CommandTrigger(patterns=list(triggers.commands), items=[topic.page]))

    for name in HOOKED_AGENTS:
        loaded = loads(AGENTS[name], project)
        in_reach = {topic.page for topic in topics_in_reach(topics, loaded, project)}
        scoped_files = {load.file for load in loaded if load.scope.when == "path"}
        for page, item in table["items"].items():
            item["lazy" if page in in_reach else "never"].append(name)
            if page in scoped_files:
                item["native"].append(name)
    return table
