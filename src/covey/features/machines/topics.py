"""What the page is sent of the linked machines."""

from covey.api.topics import Source, Topic
from covey.features.machines.remote_state import MachineView, RemoteState
from covey.features.rooms.mail import Mail


def _machines(state: RemoteState, mail: Mail) -> Source[list[MachineView]]:
    """The linked machines. What is on them is in the other topics, under ids of its own."""
    return Source(lambda: [state.view(machine) for machine in state.machines], [state.changed, mail.changed])


MACHINES = Topic("machines", _machines, device=("watch",))
