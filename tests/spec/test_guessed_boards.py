"""The sizes that a draft gives are those of the board that is checked."""

import pytest
from saved_files import written

from popcheck.spec.drafting.editor import RulesetEditor
from popcheck.spec.drafting.following import guessed_ruleset

START = "Each player has 3 pawns. The track has 16 spaces. A pawn ends in its home column."


@pytest.mark.parametrize(
    ("sentence", "lane"),
    [
        ("Each home column has 3 spaces.", 3),
        ("The home columns are five squares long.", 5),
        ("There are 6 home column spaces for each player.", 6),
        ("In the home column, move 5 spaces at most.", 4),
        ("Each home column has 2 spaces.", 4),
    ],
)
def test_the_length_of_the_lane_is_taken_if_it_holds_the_pieces(sentence, lane, tmp_path):
    draft, path = written(tmp_path, f"{START} {sentence}", "a.txt"), tmp_path / "a.toml"
    board = RulesetEditor(path, guessed_ruleset(draft, path)).before.board
    assert (board.track, board.pieces, board.lane) == (16, 3, lane)
