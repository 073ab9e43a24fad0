import pytest

from . import helpers


@pytest.fixture
def board():
    """A virtual board with an empty disk."""
    with helpers.virtual_board() as board:
        yield board


@pytest.fixture(scope="session")
def flashed_image():
    with helpers.virtual_board() as board:
        helpers.flash(board.port)
        return helpers.disk_image(board)


@pytest.fixture
def flashed(board, flashed_image):
    """A virtual board that has just been switched on, with the model `toy`."""
    helpers.boot_from(board, flashed_image)
    return board
