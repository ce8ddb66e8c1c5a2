"""Try patterns on the project's recent commits. One that fires on many of them would only be noise."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rulefold.base.code.passages import ChangedFile
from rulefold.base.code.scanner import CodeScanner
from rulefold.base.diagnostics import RulefoldError
from rulefold.base.globs import compiled_all
from rulefold.base.matching import path_matches
from rulefold.base.progress import counted
from rulefold.base.settings import Settings
from rulefold.base.text import plural
from rulefold.compiler.code_checks import code_check, grouped_by_files
from rulefold.files.git import recent_commits
from rulefold.files.git_changes import GitChanges
from rulefold.model.code_pattern import CodePattern
from rulefold.selection.review.ignored import ignored_globs

LARGEST_SHARE_PERCENT = 15
FEWEST_COMMITS = 20
_MOST_COMMITS = 100
_COMMITS_LOOKED_AT = 300
# A commit past one of these is a vendored folder, a reformatting or the like, and says nothing of everyday work.
_MOST_FILES = 50
_MOST_LINES = 2_000
_MOST_CHARS = 300_000


@dataclass(frozen=True)
class RecentChanges:
    """The project's last everyday commits, each as the files that `review` would look at."""

    commits: Sequence[Sequence[ChangedFile]]

    @classmethod
    def read(cls, settings: Settings) -> "RecentChanges":
        """A project without git, or without commits, has none."""
        root = settings.in_root(".").resolve()
        ignored = compiled_all(ignored_globs(settings, root))
        try:
            listed = recent_commits(root, _COMMITS_LOOKED_AT, with_first=False)
        except (RulefoldError, FileNotFoundError):
            return cls([])

        commits = []
        for commit in listed:
            if len(commit.files) > _MOST_FILES or all(path_matches(ignored, path) for path in commit.files):
                continue
            try:
                changed = GitChanges(root).in_range(f"{commit.id}^..{commit.id}")
            except RulefoldError:  # it is too large, or a partial clone lacks its files
                continue
            files = [file for file in changed if file.passages and not path_matches(ignored, file.path)]
            if files and not _is_huge(files):
                commits.append(files)
            if len(commits) == _MOST_COMMITS:
                break
        return cls(commits)

    @property
    def can_judge(self) -> bool:
        return len(self.commits) >= FEWEST_COMMITS

    def objections(self, patterns: Iterable[CodePattern]) -> dict[CodePattern, str]:
        """Those of these patterns that fire too often or run too long, each with the reason."""
        if not self.can_judge:
            return {}
        by_number = {str(number): pattern for number, pattern in enumerate(dict.fromkeys(patterns))}
        # The scanner reports by rule, so each pattern stands in for a rule that has its number as a name.
        groups = grouped_by_files((one.files, code_check(one, number)) for number, one in by_number.items())
        fired: Counter[str] = Counter()
        found = {}
        for files in counted(self.commits, "trying patterns on commits"):
            scanner = CodeScanner(groups)
            for file in files:
                scanner.scan(file)
            fired.update(scanner.triggered.keys())
            for number, why in scanner.skipped.items():
                found[by_number[number]] = why
                for group in groups:  # or it could take as long on each further commit
                    group["checks"] = [check for check in group["checks"] if check["rule"] != number]
        for number, count in fired.items():
            if 100 * count > LARGEST_SHARE_PERCENT * len(self.commits):
                found[by_number[number]] = f"it fires on {count} of {plural(len(self.commits), 'recent commit')}"
        return found


def _is_huge(files: Sequence[ChangedFile]) -> bool:
    passages = [passage for file in files for passage in file.passages]
    lines = sum(len(passage.changed) for passage in passages)
    return lines > _MOST_LINES or sum(len(passage.text) for passage in passages) > _MOST_CHARS
