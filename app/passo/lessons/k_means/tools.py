"""The tools that edit the initial centroids."""

from passo.algorithms.arrays import Floats
from passo.sdk import Gesture, InputError, Localizer, ParamUpdates, Target, Tool, _, renumber_after_removal


def create_centroid_tools(initial_centroids: Floats, localizer: Localizer) -> list[Tool]:
    """Tools that move, add and remove a centroid. Each sets the parameter `centroids`."""
    mu = initial_centroids.tolist()
    targets = [
        Target((x, y), localizer.format_message("First centroid {k}", k=index + 1), path=("centroids", index))
        for index, (x, y) in enumerate(mu)
    ]

    def move_centroid(gesture: Gesture) -> ParamUpdates:
        return {"centroids": [*mu[: gesture.target], gesture.position, *mu[gesture.target + 1 :]]}

    def add_centroid(gesture: Gesture) -> ParamUpdates:
        return {"centroids": [*mu, gesture.position]}

    def remove_centroid(gesture: Gesture) -> ParamUpdates:
        if len(mu) == 1:
            raise InputError(_("At least one centroid must stay."))
        return {"centroids": [*mu[: gesture.target], *mu[gesture.target + 1 :]]}

    return [
        Tool(
            "move-centroid", localizer.format_message("Move a first centroid"), "drag", move_centroid, targets
        ),
        Tool("add-centroid", localizer.format_message("Add a centroid"), "place", add_centroid),
        Tool(
            "remove-centroid",
            localizer.format_message("Remove a centroid"),
            "pick",
            remove_centroid,
            targets,
            renumber=renumber_after_removal,
        ),
    ]
