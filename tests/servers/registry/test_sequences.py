"""Seeded sequences of edits, pushes, decisions, rollbacks and pulls, by three people. Two of them use git,
and also stash, go back to older commits, and lose their record as a new clone does.

Each file has a few slots, a line each, and every edit writes a mark that no other has. So the test knows at every
step, without merging anything, which marks a folder must hold and which a proposal may add or take out.
"""

import os
import random
import re
import shutil
from collections import Counter

import pytest

SLOTS = 3
STEPS = 60
SEEDS = range(int(os.environ.get("RULEFOLD_TEST_SEEDS", 6)))
CONFLICT = re.compile(r"<{7} your copy\n(.*?)={7}\n(.*?)>{7} the registry\n", re.DOTALL)


def text_of(marks):
    return "".join(f"## Slot {slot}\n\nMark {mark}.\n\nEnd of slot {slot}.\n\n" for slot, mark in enumerate(marks))


def slots_of(files):
    """The mark in each slot of each file."""
    found = {path: re.findall(r"Mark (\d+)\.", content.decode()) for path, content in files.items()}
    assert all(content.decode() == text_of(found[path]) for path, content in files.items())
    return {(path, slot): mark for path, marks in found.items() for slot, mark in enumerate(marks)}


def differences(old, new):
    """What each slot that differs now holds. That is None if its file is gone."""
    return {slot: new.get(slot) for slot in {*old, *new} if old.get(slot) != new.get(slot)}


class Person:
    def __init__(self, machine, uses_git):
        self.machine = machine
        self.uses_git = uses_git
        self.base = self.slots()
        """What the folder would hold without its own changes."""
        self.tags = {}
        """The base at each commit that held just the approved rules."""

    def slots(self):
        return slots_of(self.machine.tree("skills"))

    def edits(self):
        return differences(self.base, self.slots())


class Story:
    def __init__(self, team, machine, seed):
        self.team = team
        self.random = random.Random(seed)
        self.marks = iter(range(10**6))
        team.publish({f"web/rules/{name}.md": self.new_text() for name in ("kept", "a", "b")})
        self.people = [Person(machine(name), uses_git=name != "ann") for name in ("ann", "bob", "cat")]
        self.pushed = {}
        """For each proposal: its author, their folder when they pushed, and the files in it."""
        self.approved = []
        self.seen = Counter()

    def new_text(self):
        return text_of([next(self.marks) for _ in range(SLOTS)])

    def rules(self):
        return slots_of(self.team.rules())

    def edit(self, person):
        (path, _), mark = self.random.choice(sorted(person.slots().items()))
        person.machine.edit(path, f"Mark {mark}.", f"Mark {next(self.marks)}.")

    def add(self, person):
        person.machine.write(f"skills/web/rules/n{next(self.marks)}.md", self.new_text())

    def delete(self, person):
        self.commit(person)  # otherwise it could not be told from `git clean`
        if paths := sorted(person.machine.tree("skills").keys() - {"web/rules/kept.md"}):
            (person.machine.root / "skills" / self.random.choice(paths)).unlink()

    def commit(self, person):
        if person.uses_git:
            person.machine.git("init")
            person.machine.git("add", "-A")
            person.machine.git("commit", "--allow-empty", "-m", "Work")

    def stash_and_pop(self, person):
        self.commit(person)
        self.edit(person)
        if person.uses_git:
            person.machine.git("stash")
            person.machine.git("stash", "pop")

    def start_afresh(self, person):
        self.force(person)
        self.commit(person)
        if person.uses_git:
            tag = f"t{next(self.marks)}"
            person.machine.git("tag", tag)
            person.tags[tag] = person.base

    def go_back(self, person):
        if person.uses_git:
            self.start_afresh(person)
            tag = self.random.choice(list(person.tags)[:-1])
            person.machine.git("checkout", "-b", f"b{next(self.marks)}", tag)
            self.seen["older branch"] += person.base != person.tags[tag]
            person.base = person.tags[tag]
            self.edit(person)

    def lose_the_record(self, person):
        if person.uses_git:
            self.go_back(person)
            shutil.rmtree(person.machine.home)

    def clashing_files(self, person):
        theirs = differences(person.base, self.rules())
        return {slot[0] for slot, mark in person.edits().items() if theirs.get(slot, mark) != mark}

    def resolve(self, person, answer, clashing, edits):
        """Conflicts are exactly where both sides changed a slot, and show both. Take one side of each."""
        errors = [found for found in answer["diagnostics"] if found["severity"] == "error"]
        assert {(found["code"], found["file"]) for found in errors} == {("conflict", f"skills/{p}") for p in clashing}
        rules = self.rules()
        theirs = differences(person.base, rules)
        for path in sorted(clashing):
            self.seen["conflict"] += 1
            text = person.machine.read(f"skills/{path}")
            for slot, mark in (*edits.items(), *theirs.items()):
                assert slot[0] != path or mark is None or f"Mark {mark}." in text
            side = self.random.choice([1, 2])
            if resolved := CONFLICT.sub(rf"\{side}", text):
                person.machine.write(f"skills/{path}", resolved)
            else:
                (person.machine.root / "skills" / path).unlink()
            self.rebase(person, rules, {path})

    def rebase(self, person, slots, paths):
        kept = {slot: mark for slot, mark in person.base.items() if slot[0] not in paths}
        person.base = kept | {slot: mark for slot, mark in slots.items() if slot[0] in paths}

    def push(self, person):
        edits, clashing, rules = person.edits(), self.clashing_files(person), self.rules()
        answer = person.machine.push(status=None)
        if clashing or not answer["ok"]:
            self.resolve(person, answer, clashing, edits)
            return self.push(person)

        news = {slot: mark for slot, mark in edits.items() if rules.get(slot) != mark}
        self.rebase(
            person, rules, {path for path, _ in edits} - {path for path, _ in differences(person.slots(), rules)}
        )
        proposal = answer["proposal"]
        assert bool(proposal) == bool(news)
        if proposal:
            # The proposal holds every edit, and takes out no mark that its author did not.
            diff = proposal["evidence"]["diff"]
            assert set(re.findall(r"(?m)^\+Mark (\d+)", diff)) == set(news.values()) - {None}
            assert set(re.findall(r"(?m)^-Mark (\d+)", diff)) == {rules[slot] for slot in news if slot in rules}
            self.seen["merge"] += any(slot[0] == other[0] for slot in news for other in differences(person.base, rules))
            self.pushed[proposal["id"]] = (person, person.slots(), news)
        return proposal

    def pull(self, person):
        edits, clashing, rules = person.edits(), self.clashing_files(person), self.rules()
        self.resolve(person, person.machine.pull(status=None), clashing, edits)
        expected = {slot: mark for slot, mark in (rules | edits).items() if mark and slot[0] not in clashing}
        assert {slot: mark for slot, mark in person.slots().items() if slot[0] not in clashing} == expected
        person.base = rules
        self.withdraw_what_is_given_up(person)

    def withdraw_what_is_given_up(self, person):
        """As `still-open` advises."""
        edited = {path for path, _ in person.edits()}
        for name in self.team.open_ids():
            author, _, news = self.pushed[name]
            if author is person and not {path for path, _ in news} <= edited:
                person.machine.run("registry", "withdraw", name)

    def force(self, person):
        person.machine.pull("--force")
        assert person.machine.tree("skills") == self.team.rules()
        person.base = self.rules()
        self.withdraw_what_is_given_up(person)

    def approve(self, _person, name=None):
        if not (name := name or self.random.choice(self.team.open_ids() or [None])):
            return
        before = self.rules()
        author, folder, news = self.pushed[name]
        if self.team.proposal({"id": name})["outdatedBy"]:
            self.team.approve({"id": name}, 409)
            self.seen["outdated"] += 1
            return
        self.approved.append((self.team.approve({"id": name}), {slot: before.get(slot) for slot in news}))
        assert differences(before, self.rules()) == news
        self.rebase(author, folder, {path for path, _ in news})

    def reject(self, _person):
        if names := self.team.open_ids():
            self.team.reject({"id": self.random.choice(names)})

    def roll_back(self, _person):
        if not self.approved:
            return
        proposal, earlier = self.approved.pop(self.random.randrange(len(self.approved)))
        before = self.rules()
        answer = self.team.roll_back(proposal, status=None)
        if "id" in answer:
            self.seen["rollback"] += 1
            assert differences(before, self.rules()) == {
                s: mark for s, mark in earlier.items() if before.get(s) != mark
            }
        else:
            assert self.rules() == before

    def tell(self):
        weights = {self.edit: 10, self.add: 1, self.delete: 1, self.commit: 2, self.push: 8, self.pull: 3}
        weights |= {self.force: 0.5, self.approve: 6, self.reject: 1, self.roll_back: 2}
        weights |= {self.stash_and_pop: 1, self.go_back: 2, self.lose_the_record: 1}
        for person in self.people:
            self.start_afresh(person)
        for step in self.random.choices(list(weights), list(weights.values()), k=STEPS):
            person = self.random.choice(self.people)
            print(step.__name__, person.machine.root.parent.name)
            step(person)

        for person in self.people:
            if proposal := self.push(person):
                self.approve(person, proposal["id"])
        for person in self.people:
            self.pull(person)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_edit_is_dropped_no_approval_undone_and_the_copies_converge(team, machine, seed):
    story = Story(team, machine, seed)
    story.tell()
    for person in story.people:
        assert person.machine.tree("skills") == team.rules()
        assert person.machine.propose() is None
    assert story.seen["conflict"] + story.seen["merge"] + story.seen["older branch"], "this seed tests too little"
