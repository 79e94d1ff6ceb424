"""The minimax lesson's parameters, game and form."""

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from math import inf
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from passo.algorithms.minimax import GameSearch, MinimaxStep, MoveOrder, minimax
from passo.problems import games
from passo.sdk import Form, FormField, InputError, Params, Problem, Seed, _

GAMES = {"textbook": _("Textbook tree"), "random": _("Random tree"), "tic-tac-toe": _("Tic-tac-toe")}
ORDERS = {"given": _("As given"), "best": _("Best move first"), "worst": _("Worst move first")}
PLAYERS = {"max": "MAX", "min": "MIN"}
SEARCH_OPTIONS = ("order", "horizon")  # they would re-sort or truncate a typed game
MAX_FULLY_DRAWN_SQUARES = 4  # with at most this many empty squares, the whole game tree is drawn
Depth = Annotated[int, Field(ge=1, le=games.MAX_DEPTH)]


class MinimaxParams(Params):
    game: Annotated[
        Literal["textbook", "random", "tic-tac-toe"],
        FormField(_("Game"), is_primary=True, choices=GAMES, resets=("tree", "board")),
    ] = "textbook"
    pruning: Annotated[bool, FormField(_("Alpha-beta"), is_primary=True)] = True
    depth: Annotated[Depth, FormField(_("Depth"), is_primary=True)] = 3
    branching: Annotated[int, Field(ge=1, le=10), FormField(_("Branching"), is_primary=True)] = 2
    seed: Annotated[Seed, FormField(_("Seed"))] = 1
    root_player: Annotated[Literal["max", "min"], FormField(_("Player at the root"), choices=PLAYERS)] = "max"
    order: Annotated[MoveOrder, FormField(_("Move order"), choices=ORDERS)] = "given"
    horizon: Annotated[Depth | None, FormField(_("Depth limit"))] = None
    drawn: Annotated[int, Field(ge=1, le=4), FormField(_("Moves ahead to draw"))] = 2
    tree: Annotated[list[Any] | None, FormField(_("Tree"), notation="json", resets_preset=SEARCH_OPTIONS)] = (
        None
    )
    board: Annotated[
        Annotated[str, Field(max_length=40)] | None, FormField(_("Board"), resets_preset=SEARCH_OPTIONS)
    ] = None

    @field_validator("tree")
    @classmethod
    def _validate_tree(cls, tree: list[Any] | None) -> list[Any] | None:
        if tree is not None:
            games.parse_tree(tree)
        return tree

    @field_validator("board")
    @classmethod
    def _normalize_board(cls, board: str | None) -> str | None:
        return games.parse_board(board) if board else None


class MinimaxProblem(Problem[MinimaxParams]):
    @cached_property
    def is_tic_tac_toe(self) -> bool:
        params = self.params
        return not params.tree and (params.game == "tic-tac-toe" or params.board is not None)

    @property
    def is_random_tree(self) -> bool:
        return self.params.game == "random" and not self.params.tree and not self.is_tic_tac_toe

    @cached_property
    def nested_tree(self) -> list[Any]:
        """The game tree as nested lists. Tic-tac-toe does not use it."""
        params = self.params
        if self.is_random_tree:
            return games.generate_tree(params.depth, params.branching, params.seed)
        return params.tree or games.TEXTBOOK_TREE

    @property
    def board(self) -> str:
        """The nine squares from which tic-tac-toe starts."""
        return self.params.board or games.EMPTY_SQUARE * 9

    @cached_property
    def root(self) -> Hashable:
        """The position from which the search starts."""
        if self.is_tic_tac_toe:
            return self.board + games.get_next_player(self.board)
        return games.parse_tree(self.nested_tree)

    @cached_property
    def is_root_max(self) -> bool:
        if self.is_tic_tac_toe:
            return games.get_next_player(self.board) == "X"
        return self.params.root_player == "max"

    @property
    def has_counted_subtrees(self) -> bool:
        """Whether the subtrees below the depth `params.drawn` are searched without being drawn."""
        is_large = self.is_tic_tac_toe and self.board.count(games.EMPTY_SQUARE) > MAX_FULLY_DRAWN_SQUARES
        return is_large and self.params.drawn < (self.params.horizon or inf)

    @cached_property
    def search(self) -> GameSearch:
        return GameSearch(
            games.TicTacToe() if self.is_tic_tac_toe else games.TreeGame(),
            self.params.pruning,
            self.params.order,
            horizon=self.params.horizon or inf,
            max_drawn_depth=self.params.drawn if self.has_counted_subtrees else inf,
        )

    def validate(self) -> None:
        super().validate()
        if self.is_random_tree and self.params.branching**self.params.depth > games.MAX_LEAVES:
            raise InputError(games.TOO_MANY_LEAVES_MESSAGE, field="depth", limit=games.MAX_LEAVES)

    def generate_steps(self) -> Iterator[MinimaxStep]:
        return minimax(self.search, self.root, self.is_root_max)


class MinimaxForm(Form[MinimaxProblem]):
    def get_hidden_fields(self) -> set[str]:
        hidden = {"tree", "root_player"} if self.problem.is_tic_tac_toe else {"board", "drawn"}
        if not self.problem.is_random_tree:
            hidden |= {"depth", "branching", "seed"}
        return hidden

    def get_custom_data_labels(self) -> Mapping[str, str]:
        return {"game": _("Your tree")} if self.params.tree else {}

    def get_display_value(self, name: str) -> Any:
        if name == "game" and self.problem.is_tic_tac_toe:
            return "tic-tac-toe"
        if name == "tree":
            return self.problem.nested_tree
        if name == "board":
            return self.problem.board
        return super().get_display_value(name)
