from compiler.parse.conftest import contract, routed  # noqa: F401
