"""Lessons' settings and editing tools change their runs. test_editor.py covers K-means' tools."""

import pytest
from playwright.sync_api import expect

from scripts.harness import get_step_count, wait_for_plotly, wait_for_step
from tests.browser.helpers import (
    apply_uploaded_table,
    click_and_wait,
    drag_and_wait,
    enter_value_and_wait,
    expect_rerun,
    get_center,
    get_handle_position,
    get_url_param,
    select_tool,
    upload_table,
)


def expect_final_caption(page, expected_text):
    page.evaluate("document.activeElement.blur()")
    page.keyboard.press("End")
    wait_for_step(page, get_step_count(page) - 1)
    expect(page.locator(".caption")).to_contain_text(expected_text)


def change_setting(page, name, value):
    """Set the checkbox, menu or text field `name` to `value`, and wait for the new run."""
    field = page.locator(f"#setting-{name}")
    if not field.is_visible():
        page.click("#more-button")
    with expect_rerun(page):
        if isinstance(value, bool):
            field.set_checked(value)
        elif field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(value)
        else:
            field.fill(value)
            field.blur()


@pytest.mark.parametrize(
    ("slug", "settings", "expected_text"),
    [
        ("search", {"weight": "2"}, "costs 450"),
        ("search", {"scheme": "tree", "strategy": "dfs"}, "go round for ever"),
        ("search", {"check": True}, "h is consistent"),
        ("search", {"edges": "S; A; 1,5\nA; G; 2"}, "costs 3.5"),
        ("search", {"world": "maze", "size": "40"}, "(39,39) is the goal"),
        ("minimax", {"game": "random", "branching": "3", "order": "best"}, "leaves: 11"),
        ("minimax", {"game": "tic-tac-toe", "horizon": "2"}, "square 5"),
        ("value-iteration", {"method": "policy", "gamma": "0,9", "noise": "0.1"}, "policy is optimal"),
        ("value-iteration", {"method": "in-place", "step_reward": "0.1"}, "Diverged"),
        ("value-iteration", {"grid": "\n".join([". " * 19 + "1"] * 20), "tolerance": "0.01"}, "Converged"),
        ("q-learning", {"episodes": "50", "exploration": "ucb", "show": "table"}, "All 50 episodes"),
        ("q-learning", {"episodes": "50", "exploration": "softmax", "rule": "sarsa"}, "SARSA learns"),
        ("k-means", {"start": "plus-plus", "method": "medoids", "score": True}, "purity"),
        ("perceptron", {"shape": "xor"}, "A cycle"),
        ("gradient-descent", {"scale": True, "momentum": "0.5", "penalty": "elastic-net"}, "Converged"),
        ("gradient-descent", {"method": "mini-batch"}, "noisy steps"),
        ("decision-tree", {"criterion": "gini", "max_depth": "1"}, "3 leaves"),
        (
            "decision-tree",
            {"dataset": "curve", "pruning": "cost-complexity", "trace": True},
            "reached a leaf",
        ),
    ],
)
def test_settings_change_the_final_caption(page, open_player, slug, settings, expected_text):
    open_player(f"/lessons/{slug}")
    for name, value in settings.items():
        change_setting(page, name, value)
    expect_final_caption(page, expected_text)


def test_search_tools_edit_the_map(page, open_player):
    open_player("/lessons/search?preset=s-to-g&strategy=astar")
    select_tool(page, "Change a cost")
    enter_value_and_wait(page, get_handle_position(page, 3), "2")
    expect_final_caption(page, "costs 3")
    select_tool(page, "Change an estimate h")
    enter_value_and_wait(page, get_handle_position(page, 1), "50")
    expect_final_caption(page, "h(A) overestimates")
    select_tool(page, "Close or open a road")
    click_and_wait(page, get_handle_position(page, 4))
    assert get_url_param(page, "closed") == [["B", "G"]]
    select_tool(page, "Move the start")
    click_and_wait(page, get_handle_position(page, 2))
    select_tool(page, "Move the goal")
    click_and_wait(page, get_handle_position(page, 3))
    select_tool(page, "Add a road")
    drag_and_wait(page, get_handle_position(page, 2), get_handle_position(page, 3))
    assert get_url_param(page, "edges")[-1] == ["B", "C", 15]


def test_dragging_builds_maze_walls(page, open_player):
    open_player('/lessons/search?maze=["S..","...","..G"]')
    select_tool(page, "Build or clear walls")
    drag_and_wait(page, get_handle_position(page, 1), get_handle_position(page, 7))
    assert get_url_param(page, "maze") == ["S#.", ".#.", ".#G"]
    expect_final_caption(page, "no path")


def test_minimax_tools_edit_the_tree_and_the_board(page, open_player):
    open_player("/lessons/minimax")
    select_tool(page, "Change a leaf")
    enter_value_and_wait(page, get_handle_position(page, 8), "7")
    expect_final_caption(page, "moves to D")
    select_tool(page, "Remove a node")
    click_and_wait(page, get_handle_position(page, 1))
    select_tool(page, "Add a move")
    click_and_wait(page, get_handle_position(page, 1))
    assert get_url_param(page, "tree") == [[3, 12, 8, 0], [14, 5, 7]]

    open_player("/lessons/minimax?preset=tic-tac-toe")
    select_tool(page, "Play or clear a square")
    click_and_wait(page, get_handle_position(page, 0))
    click_and_wait(page, get_handle_position(page, 1))
    expect_final_caption(page, "X wins")


@pytest.mark.parametrize("path", ["value-iteration", "q-learning?episodes=20"])
def test_grid_world_tools_edit_walls_rewards_and_the_start(page, open_player, path):
    open_player(f"/lessons/{path}")
    select_tool(page, "Build or clear walls")
    click_and_wait(page, get_handle_position(page, 5))
    select_tool(page, "Set an exit's reward (empty removes it)")
    enter_value_and_wait(page, get_handle_position(page, 0), "0,5")
    select_tool(page, "Move the start")
    click_and_wait(page, get_handle_position(page, 9))
    assert get_url_param(page, "grid") == ["0.5 . . 1", ". . . -1", ". S . ."]


def test_perceptron_accepts_edits_and_an_uploaded_table(page, open_player):
    open_player("/lessons/perceptron?preset=xor")
    select_tool(page, "Switch class")
    click_and_wait(page, get_handle_position(page, 3))
    expect_final_caption(page, "Converged")
    select_tool(page, "Set a first weight")
    enter_value_and_wait(page, get_handle_position(page, 1), "-2")
    assert get_url_param(page, "weights") == [0, -2]
    upload_table(page, b"a;b;passou\n1;1,5;nao\n3;4;sim\n2;5;sim\n")
    apply_uploaded_table(page)
    expect(page.locator(".legend").first).to_contain_text("+1 sim")


def test_gradient_descent_accepts_edits_and_an_uploaded_table(page, open_player):
    open_player("/lessons/gradient-descent")
    select_tool(page, "Place the start")
    click_and_wait(page, get_center(page.locator(".beside .area")))
    assert get_url_param(page, "initial") == pytest.approx([1.1, 0.66], abs=0.1)
    select_tool(page, "Move a point")
    drag_and_wait(page, get_handle_position(page, 0), get_handle_position(page, 1))
    assert get_url_param(page, "points")[0] == [2, 4]
    upload_table(page, b"ano,preco\n2000,10\n2010,30\n2020,50\n")
    apply_uploaded_table(page)
    expect_final_caption(page, "−3990 + 2 x")


def test_the_3d_surface_updates_with_the_step_beside_a_2d_plot(page, open_player):
    open_player("/lessons/gradient-descent?preset=surface")
    wait_for_plotly(page)
    page.hover(".surface")
    page.wait_for_selector(".surface.plotted")
    page.locator("[data-scrubber]").fill("10")
    page.wait_for_function("() => document.querySelector('.surface .plotly').data[1].x.length === 6")


def test_decision_tree_accepts_edits_and_an_uploaded_table(page, open_player):
    open_player("/lessons/decision-tree?lang=pt-BR")
    select_tool(page, "Mudar uma célula")
    enter_value_and_wait(page, get_center(page.locator('[data-key="row 0 3"] td').last), "sim")
    expect(page.locator("[data-narration]")).to_contain_text("10 Sim, 4 Não")
    page.reload()
    expect(page.locator("[data-narration]")).to_contain_text("10 Sim, 4 Não")

    open_player("/lessons/decision-tree?preset=xor")
    select_tool(page, "Trace a new example")
    left, top, width, height = page.locator(".beside .area").bounding_box().values()
    click_and_wait(page, (left + 0.2 * width, top + 0.2 * height))
    expect_final_caption(page, "answers B")
    upload_table(page, "cor\tpeso\tfruta\nverde\t1\tlimão\nverde\t\tlimão\nrubra\t3\tmaçã\n".encode("cp1252"))
    apply_uploaded_table(page)
    expect_final_caption(page, "2 of its 2")
