"""What an imported document is about. It moves whole or not at all, so its prohibitions are judged by that."""

import posixpath
import re

from rulefold.adoption.planning.essentials import PROHIBITION, forbids_beyond_its_folder, why_essential
from rulefold.adoption.planning.items import PlanItem
from rulefold.adoption.planning.subjects import Subject, is_for_every_task, subject_of
from rulefold.files.project_files import ProjectFiles
from rulefold.files.sources import is_markdown
from rulefold.markdown.titles import heading_title


def described_folder(item: PlanItem, project: ProjectFiles) -> str:
    """The source folder that a document stands in, and is taken to be about. It is empty for any other item."""
    folder = posixpath.dirname(item.document)
    if is_markdown(item.document) and is_source_folder(folder, project) and not forbids_beyond_its_folder(item.text):
        return folder
    return ""


def title_of(document: PlanItem) -> str:
    heading = re.search(r"(?m)^# +(.+)", document.text)
    return heading_title(heading[1]) if heading else ""


def subject_of_document(document: PlanItem) -> Subject | None:
    title = title_of(document)
    return None if is_for_every_task(title) else subject_of(title)


def why_guarded(item: PlanItem) -> str:
    """Like `why_essential`, except that a guide to wording, which is little else than "do not", is not held by that."""
    essential = why_essential(item)
    subject = subject_of_document(item) if item.document else None
    if essential == PROHIBITION and subject and subject.is_about_wording:
        return ""
    return essential


def is_source_folder(folder: str, project: ProjectFiles) -> bool:
    """Whether it is a visible folder that holds more code than documents."""
    if not folder or folder.startswith(".") or folder.partition("/")[0].lower() in ("doc", "docs", "documentation"):
        return False
    inside = [path for path in project.paths if path.startswith(f"{folder}/")]
    documents = [path for path in inside if is_markdown(path)]
    return bool(inside) and 2 * len(documents) <= len(inside)
