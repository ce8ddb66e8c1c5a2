"""From an alignment to findings: each old statement gets the tests that suit what became of it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from rulefold.base.diagnostics import Position
from rulefold.reports.audit.align import Alignment, Pairing, Stretch, align
from rulefold.reports.audit.clauses import Reading
from rulefold.reports.audit.compare import edit_losses
from rulefold.reports.audit.cues import Cues
from rulefold.reports.audit.findings import REWRITTEN, Finding, finding, passage_at, passage_of
from rulefold.reports.audit.removals import Whereabouts, removal_findings
from rulefold.reports.audit.rewrites import paraphrase_losses, paraphrased_sentences
from rulefold.reports.audit.statements import Statement


def judge(
    old: Sequence[Statement],
    new: Sequence[Statement],
    cues: Cues,
    new_paths: Collection[str],
    top_of_new_file: Callable[[str], Position],
) -> Iterator[Finding]:
    """All that the old statements say and the new ones do not. `new_paths` are the files that exist now."""
    alignment = align(old, new, cues)
    paraphrased = paraphrased_sentences(alignment)
    others = [pairing for pairing in alignment.changed if pairing.old not in paraphrased]
    gone = [pairing.old for pairing in others if not pairing.after]
    edited = [pairing for pairing in others if pairing.after]

    whereabouts = Whereabouts.trace(old, _successors(alignment, paraphrased), top_of_new_file)
    yield from removal_findings(gone, whereabouts, new_paths, cues)
    yield from _reversed_verdicts(alignment.twins)
    for stretch in dict.fromkeys(paraphrased.values()):
        sentences = [reading for reading in stretch.before.readings if reading in paraphrased]
        yield from _paraphrase_findings(sentences, stretch)
    for pairing in edited:
        yield from _edit_findings(pairing)


def _successors(alignment: Alignment, paraphrased: Mapping[Reading, Stretch]) -> dict[Statement, Statement]:
    """The new statement that best stands for each old one. Failing a better one, its paraphrase's first does."""
    successors = {old.statement: stretch.after.statements[0] for old, stretch in paraphrased.items()}
    for pairing in alignment.changed:
        if pairing.after:
            successors[pairing.old.statement] = pairing.after.statements[0]
    return successors | alignment.twins


def _reversed_verdicts(twins: Mapping[Statement, Statement]) -> Iterator[Finding]:
    """Examples whose code stayed, while "Bad:" above it became "Good:" or the reverse."""
    for old, new in twins.items():
        if {old.verdict, new.verdict} == {"bad", "good"}:
            message = f"a {old.verdict} example is now given as {new.verdict}"
            yield finding("flipped", message, passage_of([old]), passage_of([new]))


def _paraphrase_findings(sentences: Sequence[Reading], stretch: Stretch) -> list[Finding]:
    """What the paraphrased sentences of a stretch lost or, if nothing shows, a request to read it."""
    paraphrase = passage_of(stretch.after.statements)
    found = []
    for old in sentences:
        last_of_each_kind = {loss.kind: loss.message for loss in paraphrase_losses(old, stretch)}
        for kind, message in last_of_each_kind.items():
            found.append(finding(kind, message, passage_of([old.statement]), paraphrase))
    if found:
        return found
    original = passage_at(sentences[0].statement.at, " ".join(old.statement.text for old in sentences))
    return [finding(REWRITTEN, "this was said in other words; compare the two", original, paraphrase)]


def _edit_findings(pairing: Pairing) -> Iterator[Finding]:
    """What an edited statement lost. One finding of each kind is enough to make someone read the pair."""
    losses = list(edit_losses(pairing))
    first_of_each_kind = {loss.kind: loss.message for loss in reversed(losses)}
    for kind, message in first_of_each_kind.items():
        yield finding(kind, message, passage_of([pairing.old.statement]), passage_of(pairing.after.statements))
