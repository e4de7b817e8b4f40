"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Timeout = Annotated[
    float | None,
    typer.Option(min=0.1, metavar="S", help="Seconds for each check and statement; 20 at first."),
]
Zip = Annotated[Path, typer.Option(metavar="ZIP", help="The file to write.")]
Course = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Your own course, as `jitlings new` made it.")
]
Exercises = Annotated[
    list[str] | None,
    typer.Option("--exercise", metavar="ID[=POINTS]", help="One exercise; repeat for more."),
]


def chapter_option(default: str) -> typer.models.OptionInfo:
    return typer.Option(
        "--chapter", metavar="NAME", help=f"A name or number; repeat for more. {default}"
    )
