"""The commands for working through the course."""

import click

from tutor.cli.options import json_option, open_study


@click.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show the course, with your progress."""
    import json

    from tutor.study.overview import lesson_states
    from tutor.text import printable

    study = open_study()
    states = lesson_states(study, whole_course=True)
    for state in states:
        if state.fault:
            click.echo(printable(state.fault), err=True)
    if as_json:
        lessons = [
            {
                "id": state.id,
                "title": state.title,
                "unit": state.unit,
                "steps": [{"id": step.id, "kind": step.kind, "done": study.is_done(step)} for step in state.steps],
            }
            for state in states
        ]
        click.echo(json.dumps({"lessons": lessons}))
        return
    width, unit = max(len(state.id) for state in states), None
    for state in states:
        if state.unit != unit:
            click.echo(("\n" if unit else "") + printable(unit := state.unit))
        done = "done" if state.finished else f"{state.done}/{len(state.steps)}"
        click.echo(printable(f"  {done:>5}  {state.id:<{width}}  {state.title}"))


@click.command()
@click.argument("exercise")
def path(exercise: str) -> None:
    """Print the path of your file for an exercise."""
    study = open_study()
    study.lay_out_data()
    click.echo(study.sit(study.exercise(exercise)).path())
