"""A tic-tac-toe board, as a mark on a diagram."""

from passo.panels.base import Point, Role, define_value_type
from passo.panels.diagram import DiagramMark

# SVG path data in units of one square, relative to its top left corner.
PLAYER_PATHS = {"X": "m.25.25.5.5m0-.5-.5.5", "O": "m.23.5a.27.27 0 1 0 .54 0a.27.27 0 1 0-.54 0"}


@define_value_type
class TicTacToeBoard(DiagramMark):
    """A 3×3 board. Its squares are indexed 0 to 8, row by row from the top left."""

    position: Point  # of the centre, in diagram units
    squares: str  # "X", "O" or "." for each square
    size: float  # the side length of the board, in diagram units
    role: Role = "plain"
    highlighted_square: int | None = None  # usually the last move
    macro = "tic_tac_toe.board"
    z_index = 2

    def get_square_center(self, square: int) -> Point:
        """The centre of the square with the index `square`, in diagram units."""
        x, y = self.position
        row, column = divmod(square, 3)
        return x + (column - 1) * self.size / 3, y + (row - 1) * self.size / 3

    def format_player_path(self, player: str) -> str:
        """SVG path data for all the moves of `player` ("X" or "O"), in units of one square."""
        return "".join(
            f"M{index % 3} {index // 3}{PLAYER_PATHS[player]}"
            for index, occupant in enumerate(self.squares)
            if occupant == player
        )
