"""Tools that edit a grid world on its picture."""

from collections.abc import Mapping, Sequence

from passo.problems.grid_world import Cell, format_cell_name
from passo.sdk.params import ParamUpdates
from passo.sdk.tools import Gesture, Target, Tool
from passo.sdk.worlds.renderer import WorldRenderer


def create_world_tools(renderer: WorldRenderer) -> Sequence[Tool]:
    """Tools to toggle walls, set terminal rewards and move the start. Each updates the parameter `grid`."""
    world, grid, localizer = renderer.world, renderer.grid, renderer.localizer
    cells = [(x, y) for y in range(world.row_count, 0, -1) for x in range(1, world.column_count + 1)]
    reward_texts = {cell: localizer.format_number(reward, 9) for cell, reward in world.terminals.items()}
    targets = [
        Target(
            grid.get_position(cell),
            format_cell_name(cell),
            reward_texts.get(cell, ""),
            cell_size=grid.cell_size,
        )
        for cell in cells
    ]

    def replace_cells(tokens: Mapping[Cell, str]) -> ParamUpdates:
        return {"grid": world.format_lines(tokens)}

    def toggle_walls(gesture: Gesture) -> ParamUpdates:
        """The gesture's first cell decides whether all its cells are cleared or become walls."""
        token = "." if cells[gesture.target] in world.walls else "#"
        return replace_cells({cells[target]: token for target in gesture.targets})

    def set_reward(gesture: Gesture) -> ParamUpdates:
        token = repr(gesture.number) if gesture.text.strip() else "."
        return replace_cells({cells[gesture.target]: token})

    def move_start(gesture: Gesture) -> ParamUpdates:
        tokens = {world.start: "."} if world.start else {}
        tokens[cells[gesture.target]] = "S"
        return replace_cells(tokens)

    reward_label = localizer.format_message("Set an exit's reward (empty removes it)")
    return [
        Tool("wall", localizer.format_message("Build or clear walls"), "paint", toggle_walls, targets),
        Tool("terminal", reward_label, "value", set_reward, targets),
        Tool("start", localizer.format_message("Move the start"), "pick", move_start, targets),
    ]
