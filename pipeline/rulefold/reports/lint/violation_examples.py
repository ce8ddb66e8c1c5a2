"""Try a rule's `violatedBy` on the examples in its own text."""

from rulefold.base.code import syntax
from rulefold.compiler.check.code_patterns import is_found, languages_for
from rulefold.compiler.parse.example_code import ExampleCode
from rulefold.model.code_pattern import CodePattern
from rulefold.model.rule import Rule


def pattern_that_fires(rule: Rule, example: ExampleCode) -> CodePattern | None:
    """The first of the rule's violation patterns that finds something in an example.

    Raises ImportError when ast-grep is needed to tell, and is not installed.
    """
    for pattern in rule.violated_by:
        language = syntax.LANGUAGES.get(example.language) or languages_for(pattern, rule)[0]
        try:
            if is_found(pattern, example.code, language):
                return pattern
        except (ValueError, TimeoutError):  # in `review`, it would find nothing in such code either
            continue
    return None
