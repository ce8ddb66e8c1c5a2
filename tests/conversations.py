"""Conversations in a test's home, for the tests of the archive."""

import os
from datetime import timedelta
from pathlib import Path

from transcripts import START, Conversation, write_transcript


def home():
    return Path(os.environ["HOME"])


def archive():
    return home() / ".local/state/rulefold/history/archive.sqlite"


def said(*turns):
    """Steps in which the person and the agent take turns."""
    return [{("person", "agent")[number % 2]: text} for number, text in enumerate(turns)]


def talk(project, name, steps, agent="claude", day=0, folder=None):
    """Write a transcript in its client's usual place."""
    conversation = Conversation(name, folder or project.root, steps, START + timedelta(days=day))
    return write_transcript(home(), agent, conversation)


def found(project, *arguments):
    return [hit["text"] for hit in project.json("history", "search", *arguments)["hits"]]


def steps_in(project, conversation):
    return [(one["kind"], one["text"]) for one in project.json("history", "show", conversation)["passages"]]


def written_by_rulefold():
    """Every byte in the state and cache folders."""
    folders = (home() / ".local", home() / ".cache")
    return b"\n".join(file.read_bytes() for folder in folders for file in folder.rglob("*") if file.is_file())
