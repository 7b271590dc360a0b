"""The `kcpgit` command."""


def main() -> None:
    from kcpgit.cli import run

    run()


if __name__ == "__main__":
    main()
