"""The `rulefold` program."""

import atexit
import gc
import sys

from rulefold.base.streams import use_utf8


def main() -> None:
    # A run makes many small objects and almost no cycles, and nothing is gained by collecting them at exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    use_utf8()

    arguments = sys.argv[1:]
    asks_for_help = "-h" in arguments or "--help" in arguments
    if arguments[:1] == ["hook"] and not asks_for_help:
        # The hook runs on every tool call: it has no time to load click, and must never exit with a usage error.
        from rulefold.hooks.main import run

        run(agent=arguments[-1].removeprefix("--agent="))
    else:
        try:
            _run_command()
        except KeyboardInterrupt:  # click handles those that come once it is loaded
            sys.exit("Aborted!")


def _run_command() -> None:
    from rulefold.base.tokenizer.process import allowing_a_second_process
    from rulefold.cli import cli

    with allowing_a_second_process():
        cli(prog_name="rulefold")


if __name__ == "__main__":
    main()
