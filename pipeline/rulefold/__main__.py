import atexit
import gc
import sys


def main() -> None:
    arguments = sys.argv[1:]
    # The hook runs on every tool call: it has no time to load click, and must never exit with a usage error.
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & {*arguments}:
        from rulefold.hooks.main import run

        run(arguments[-1].removeprefix("--agent="))
    else:
        # A build makes many small objects and almost no cycles, and nothing is gained by collecting them at exit.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        from rulefold.cli import cli

        cli(prog_name="rulefold")


if __name__ == "__main__":
    main()
