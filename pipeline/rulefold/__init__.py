"""rulefold compiles handbooks of coding rules for AI agents.

The command line, its file formats and the names in `__all__` are public. Every submodule is internal.
"""

TYPE_CHECKING = False  # the hook imports this package, and has no time for `typing` or the compiler
if TYPE_CHECKING:
    from rulefold.api import Diagnostic, Review, RulefoldError, Rules, audit_text, build, check_generated

__all__ = ["Diagnostic", "Review", "RulefoldError", "Rules", "audit_text", "build", "check_generated"]


def __getattr__(name: str) -> object:
    """Load the API when one of its names is first used."""
    if name not in __all__:
        raise AttributeError(f"module 'rulefold' has no attribute '{name}'")
    from rulefold import api

    return getattr(api, name)
