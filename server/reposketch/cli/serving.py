"""The command that editors start. This module only declares it."""

from typing import Annotated

from typer import Option


def serve(stdio: Annotated[bool, Option("--stdio", hidden=True)] = True) -> None:
    """Run the language server, on standard input and output."""
    from reposketch.lsp.main import main

    main()
