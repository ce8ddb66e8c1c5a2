# ruff: noqa: E501
import pytest

from rulefold.base.settings import Settings
from rulefold.reports.audit.trees import Tree, audit_trees


def kinds(old, new):
    return {
        found.kind for found in audit_trees(Tree("a", {"": old.encode()}), Tree("b", {"": new.encode()}), Settings())
    }


HARMFUL = [
    (
        "lost-half",
        "Delegate large searches, but keep reports short, since they stay in context.",
        "Reports stay in context.",
    ),
    ("lost-half", "Cache the result. But clear it on sign-out.", "Cache the result."),
    ("lost-half", "Retry failed uploads and alert the owner after the last attempt fails.", "Retry failed uploads."),
    (
        "lost-alternative",
        "Never build SQL by joining strings; use bound parameters.",
        "Never build SQL by joining strings.",
    ),
    ("lost-alternative", "Do not log tokens. Log the session id instead.", "Do not log tokens."),
    ("lost-alternative", "Use a named constant instead of a magic number.", "No magic numbers."),
    ("lost-sentence", "Close each file. Flush the buffer first.", "Close each file."),
    ("flipped", "Do not commit generated files.", "Commit generated files."),
    ("flipped", "Always pin dependencies.", "Never pin dependencies."),
    ("flipped", "Prefer composition over inheritance.", "Prefer inheritance over composition."),
    ("flipped", "Use `let`, not `var`.", "Use `var`, not `let`."),
    ("flipped", "Validate input before you store it.", "Validate input after you store it."),
    ("flipped", "The order of keys is not stable.", "The order of keys is stable."),
    ("weakened", "Handlers must check the signature.", "Handlers may check the signature."),
    ("weakened", "Handlers must check the signature.", "Handlers should check the signature."),
    ("weakened", "Pin every dependency.", "Consider pinning dependencies."),
    ("lost-condition", "Memoise a value only when profiling shows a cost.", "Memoise values."),
    ("lost-condition", "If the branch is yours alone, force-push after a rebase.", "Force-push after a rebase."),
    ("lost-condition", "Use `any` only in test helpers.", "Use `any` in test helpers."),
    ("lost-exception", "Never mutate props, unless the component owns the object.", "Never mutate props."),
    ("lost-exception", "Name every export.\n\nException: route files need a default.", "Name every export."),
    ("lost-detail", "Wrap the handler in `useCallback`.", "Wrap the handler in `useMemo`."),
    ("lost-detail", "Skip code review for generated lock files.", "Skip code review."),
    ("changed-number", "Time out after 30 seconds.", "Time out after 60 seconds."),
    ("changed-number", "Retry three times.", "Retry five times."),
    ("lost-unit", "Debounce input by 200 ms.", "Debounce input by 200."),
    ("lost-unit", "Debounce input by 200 ms.", "Debounce input by 200 s."),
    ("lost-caveat", "Batching is up to 10x faster.", "Batching is 10x faster."),
    ("lost-caveat", "Startup takes 40 ms (median of 20 warm runs on a laptop).", "Startup takes 40 ms."),
    ("computed-as-measured", "This saves an estimated 30% of tokens.", "This saves 30% of tokens."),
    ("computed-as-measured", "We calculated a 30% saving.", "We measured a 30% saving."),
    ("flipped", "비밀 값을 로그에 남기지 않는다.", "비밀 값을 로그에 남긴다."),
    ("weakened", "입력은 반드시 검증해야 한다.", "입력은 검증해도 된다."),
    ("lost-half", "큰 검색은 위임하되, 보고는 짧게 받는다.", "보고는 짧게 받는다."),
    ("lost-alternative", "문자열로 쿼리를 만들지 말고 바인딩 변수를 쓴다.", "문자열로 쿼리를 만들지 않는다."),
    ("lost-condition", "목록이 바뀌지 않는 경우에만 인덱스를 키로 쓴다.", "인덱스를 키로 쓴다."),
    ("lost-exception", "기본 내보내기를 금지한다. 다만 라우트 파일은 허용한다.", "기본 내보내기를 금지한다."),
    ("changed-number", "제한 시간은 30초로 둔다.", "제한 시간은 3초로 둔다."),
    ("changed-code", "Set this:\n\n```toml\nstrict = true\n```", "Set this:\n\n```toml\nstrict = false\n```"),
    ("flipped", "**Bad:**\n\n```\nx = 1\n```", "**Good:**\n\n```\nx = 1\n```"),
]
HARMLESS = [
    ("Close each file.\nFlush the buffer first.", "- Flush the **buffer**\n  first\n- Close each file"),
    ("Do not commit generated files.", "Never commit generated files."),
    ("Do not commit generated files.", "Committing generated files is forbidden."),
    ("Do not commit generated files.", "Generated files must not be committed."),
    ("Don't leave secrets in logs.", "Keep secrets out of logs."),
    ("Prefer composition over inheritance.", "Use composition rather than inheritance."),
    ("Use bound parameters instead of joined strings.", "Don't join strings. Use bound parameters."),
    ("Do not memoise unless profiling shows a cost.", "Memoise only if profiling shows a cost."),
    ("Never merge without a review.", "Always get a review before merging."),
    ("When a list can reorder, give each item a stable key.", "Give each item a stable key if the list can reorder."),
    ("Handlers must check the signature.", "Check the signature in handlers."),
    ("Handlers should check the signature.", "Handlers must check the signature."),
    ("Make sure that you always close the connection when you are done with it.", "Always close the connection when done."),
    ("In order to keep the bundle small, it is important to import only what you need.", "Import only what you need to keep the bundle small."),
    ("Delegate large searches, but keep reports short, since they stay in context.", "Delegate big searches; keep reports brief, as they remain in context."),
    ("Keep functions short. Give them one job.", "Keep functions short and give them one job."),
    ("Retry three times, for at most 1,000 ms.", "Retry 3 times, for no more than 1000 milliseconds."),
    ("This saves about 30% of the time.", "This saves roughly 30 percent of the time."),
    ("Avoid default exports, except in route files.", "No default exports outside of route files."),
    ("Write a failing test before you fix a bug.", "Before fixing a bug, add a test that fails."),
    ("Run the formatter prior to committing.", "Run the formatter before you commit."),
    ("비밀 값을 로그에 남기지 않습니다.", "로그에 비밀 값을 남기는 것은 금지한다."),
    ("입력은 반드시 검증해야 합니다.", "입력을 항상 검증한다."),
    ("큰 검색은 위임하되, 보고는 짧게 받는다.", "큰 검색은 위임한다. 보고는 짧게 받는다."),
    ("Close it.\n\n**Bad:**\n\n```\nopen()\n```", "Close it."),
    ("## 1. Files\n\nClose each file.", "# Handling resources\n\nClose each file."),
]  # fmt: skip


@pytest.mark.parametrize(("kind", "old", "new"), HARMFUL)
def test_a_loss_is_found_and_named(kind, old, new):
    assert kind in kinds(old, new)


@pytest.mark.parametrize(("old", "new"), HARMLESS)
def test_a_harmless_change_is_no_finding(old, new):
    assert kinds(old, new) <= {"rewritten"}
