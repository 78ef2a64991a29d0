"""The `reposketch study` commands. This module only declares them."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from reposketch.tracker.rules import Rules

app = Typer(
    help="Export, report and delete the study tracker's records.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
)

Code = Annotated[str, Argument(metavar="PARTICIPANT", help="The participant's code.")]
StudyFile = Annotated[Path, Argument(metavar="STUDY_FILE", help="A study's TOML file.")]
Participant = Annotated[str | None, Option(metavar="CODE", help="Only this participant.")]
StudyName = Annotated[str | None, Option(metavar="NAME", help="Only this study.")]
OutFolder = Annotated[Path, Option(metavar="DIR", help="The folder to write into.")]
Reading = Annotated[float, Option(min=0, metavar="N", help="A longer gap between edits is reading.")]
Unfocused = Annotated[float, Option(min=0, metavar="N", help="A longer stay in another window is away.")]
Idle = Annotated[float, Option(min=0, metavar="N", help="Longer with no sign of the person is away.")]


@app.command("list")
def list_recordings() -> None:
    """Show the recordings on this machine, and where they are kept."""
    from reposketch.cli import study_actions as actions

    actions.list_recordings()


@app.command()
def export(
    out: OutFolder = Path("study-export"),
    participant: Participant = None,
    study: StudyName = None,
    reading_seconds: Reading = Rules.reading,
    unfocused_seconds: Unfocused = Rules.unfocused,
    idle_seconds: Idle = Rules.idle,
) -> None:
    """Write this machine's recordings as JSON Lines and CSV."""
    from reposketch.cli import study_actions as actions

    rules = Rules(reading_seconds, unfocused_seconds, idle_seconds)
    actions.export(out, rules, participant=participant, study=study)


@app.command("import")
def import_files(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="Exported .jsonl files, or folders of them.")
    ],
) -> None:
    """Add participants' files to this machine's recordings. Each recording counts once."""
    from reposketch.cli import study_actions as actions

    actions.import_files(files)


@app.command()
def grade(
    participant: Code,
    score: Annotated[float, Argument(metavar="GRADE", min=0, max=100, help="From 0 to 100.")],
    proctor: Annotated[str, Option(metavar="NAME", help="Who gave it.")],
    project: Annotated[str | None, Option(metavar="NAME", help="If they did several.")] = None,
    condition: Annotated[str | None, Option(metavar="NAME", help="If they had several.")] = None,
    study: StudyName = None,
) -> None:
    """Enter or correct a proctor's grade for an imported participant."""
    from reposketch.cli import study_actions as actions

    actions.grade(proctor, score, participant=participant, project=project, condition=condition, study=study)


@app.command()
def report(
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="[FILE...]", help="Exported files or folders; without any, this machine's recordings."
        ),
    ] = None,
    out: Annotated[Path, Option(metavar="FILE", help="The page to write.")] = Path("study-report.html"),
    reference: Annotated[
        list[str] | None,
        Option(metavar="PROJECT=DIR", help="A reference repository for Table VII; repeatable."),
    ] = None,
    participant: Participant = None,
    study: StudyName = None,
    reading_seconds: Reading = Rules.reading,
    unfocused_seconds: Unfocused = Rules.unfocused,
    idle_seconds: Idle = Rules.idle,
) -> None:
    """Merge recordings into one HTML page, by project and condition."""
    from reposketch.cli import study_actions as actions

    rules = Rules(reading_seconds, unfocused_seconds, idle_seconds)
    actions.report(files or [], out, rules, reference or [], participant=participant, study=study)


@app.command()
def delete(participant: Code) -> None:
    """Erase a participant's recordings and grades from this machine, for good."""
    from reposketch.cli import study_actions as actions

    actions.delete(participant)


@app.command()
def check(study_file: StudyFile) -> None:
    """Check a study file before you hand it out."""
    from reposketch.cli import study_actions as actions

    actions.check(study_file)


@app.command()
def simulate(
    study_file: StudyFile,
    out: OutFolder = Path("simulated-logs"),
    participants: Annotated[int, Option(min=1, max=1000, metavar="N", help="How many.")] = 30,
) -> None:
    """Write made-up recordings, labelled as simulated, to try the report."""
    from reposketch.cli import study_actions as actions

    actions.simulate(study_file, out, participants)
