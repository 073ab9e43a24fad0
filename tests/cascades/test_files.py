import os

import pytest
from ucascade.cascades.errors import UcascadeError
from ucascade.cascades.files import check_writable, write_atomically

posix = pytest.mark.skipif(os.name != "posix", reason="needs named pipes and symbolic links")


@posix
@pytest.mark.parametrize("write", [check_writable, lambda path: write_atomically(path, b"new")])
def test_a_pipe_is_refused_and_left_in_place(tmp_path, write):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(UcascadeError, match="pipe: that is a device or a pipe"):
        write(pipe)
    assert pipe.is_fifo()


@posix
def test_a_link_still_leads_to_the_new_contents(tmp_path):
    (target := tmp_path / "face.h").write_bytes(b"old")
    (link := tmp_path / "link.h").symlink_to(target)
    write_atomically(link, b"new")
    assert link.is_symlink()
    assert target.read_bytes() == b"new"
