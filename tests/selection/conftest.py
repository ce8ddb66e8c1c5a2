import pytest


@pytest.fixture
def web(project):
    """Codes: W1 done, W2 fetch, W3 list, W4 query; T1 narrow, T2 parse; C1 colour, C2 focus."""
    companions = [{"skill": "types"}, {"skill": "css", "appliesWhen": "Styles change."}]
    project.write("skills/web/metadata.json", {"companions": companions})
    project.rule("web/done", "Run the tests.", appliesWhen="Finishing.", requiredOnCompletion="true")
    project.rule(
        "web/fetch",
        "Abort stale requests.\n\n**Bad:**\n\n```js\nfetchAll()\n```",
        appliesWhen="Fetching data.",
        requiresSelected="types/parse",
        reviewWith="list, css/colour",
    )
    project.rule("web/list", "Give items keys. " * 60, appliesWhen="渲染列表", requiresSelected="css/focus")
    project.rule("web/query", "Bind values.", appliesWhen="쿼리를 작성한다.", paths="*.sql", impact="CRITICAL")
    project.rule("types/narrow", "Narrow first.", appliesWhen="Using unknown.", requiresSelected="parse")
    project.rule("types/parse", "Parse input.", appliesWhen="Reading input.", requiresSelected="narrow")
    project.rule("css/colour", "Use tokens.", appliesWhen="Choosing a colour.")
    project.rule("css/focus", "Show focus.", appliesWhen="Styling focus.")
    return project
