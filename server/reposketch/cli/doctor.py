"""`reposketch doctor`. This module only declares it."""

from reposketch.cli import options as o


def doctor(
    model: o.Model = None,
    endpoint: o.Endpoint = None,
    engine: o.Engine = None,
    as_json: o.AsJson = False,
) -> None:
    """Show the hardware, engine, model, sandbox and extras, and what to fix. Downloads nothing."""
    from reposketch.cli.doctor_report import report

    report(o.ModelOptions(model, endpoint, engine=engine), as_json)
