"""A small skill with patterns on code, for the tests of `review`, receipts and the hook."""

import json

SWALLOWED = "save().catch(() => {});\n"


def violated_by(pattern, instead, **more):
    """The key's value in YAML's flow style, which `Project.rule` can put on one line."""
    return json.dumps([{"pattern": pattern, "instead": instead, **more}])


def write_rules(project):
    """W1 deps, W2 effects, W3 errors, W4 eval, W5 finish, W6 migrations."""
    project.write("skills/web/metadata.json", {"paths": ["**/*.ts", "**/*.tsx"]})
    project.rule("web/deps", "DEPS-BODY", appliesWhen="Changing dependencies.")
    project.rule("web/effects", "EFFECTS-BODY", whenCode=r"['\buse(Layout)?Effect\(']", requiresSelected="deps")
    project.rule("web/errors", "ERRORS-BODY", violatedBy=violated_by(r"\.catch\(\(\) => \{\s*\}\)", "Handle it."))
    project.rule(
        "web/eval",
        "EVAL-BODY",
        impact="CRITICAL",
        whenCode=r"['new Function\(']",
        violatedBy=violated_by(r"\beval\(", "Parse it."),
    )
    project.rule("web/finish", "FINISH-BODY " * 400, requiredOnCompletion="true")
    project.rule("web/migrations", "MIGRATIONS-BODY", paths="db/**")


def places(findings):
    return [(found["ref"], found["file"], found["line"]) for found in findings]
