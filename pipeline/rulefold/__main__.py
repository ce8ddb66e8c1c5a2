def main() -> None:
    from rulefold.cli import cli

    cli(prog_name="rulefold")


if __name__ == "__main__":
    main()
