"""The one thing that a project needs next. It is what lets the flow pause after each layer."""

from reposketch_shared.code.modules import is_python
from reposketch_shared.protocol.project import ProjectView
from reposketch_shared.protocol.work import Action, Offer, Work
from reposketch_shared.states import State


def next_step(view: ProjectView) -> Offer | None:
    def offer(title: str, action: Action) -> Offer:
        return Offer(title=title, work=Work(root=view.root, action=action))

    if view.error or not view.readme:
        return None
    states = {function.state for file in view.files for function in file.functions}
    states |= {file.state for file in view.files} - {State.UNCHECKED}
    if not view.has_sketch:
        return offer("Sketch Repository", Action.TREE)
    if any(is_python(file.path) and not file.exists for file in view.files):
        return offer("Sketch Files", Action.SKETCH)
    if State.TO_DO in states:
        return offer("Fill Bodies", Action.BUILD)
    if State.STALE in states or any(passage.is_new for passage in view.passages):
        return offer("Update", Action.BUILD)
    if State.UNCHECKED in states:  # An edit may have cured what failed.
        return offer("Check", Action.CHECK)
    is_failing = State.FAILING in states or any(problem.is_error for problem in view.problems)
    return offer("Repair", Action.REPAIR) if is_failing else None
