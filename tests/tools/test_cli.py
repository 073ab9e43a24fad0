"""What every command does about slips, signals and encodings."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from PIL import Image

from ..conftest import ROOT


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("detcet", "Did you mean 'detect'?"),
        ("evaluate", "Did you mean 'eval'?"),
        ("xyz", "No such command"),
        ("emit face -o face.h", "give the folder"),
        ("detect face a.png --draw b.png", "give the folder"),
        ("stream --save notes", "give the folder"),
        ("detect face a.png --threshold 0.5", "whole numbers"),
    ],
)
def test_a_slip_gets_advice_and_writes_nothing(cli, tmp_path, arguments, advice):
    (tmp_path / "notes").touch()
    done = cli(*arguments.split(), cwd=tmp_path, check=False)
    assert done.returncode and advice in done.stderr
    assert os.listdir(tmp_path) == ["notes"]


def test_any_name_gets_through_a_pipe_with_a_windows_code_page(cli, tmp_path):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = cli("emit", "face", "-o", "顔", cwd=tmp_path, env=environment, encoding="utf-8")
    assert done.stdout.strip() == os.path.join("顔", "face.h")


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
def test_sigterm_removes_an_unpacked_zip(tmp_path):
    Image.new("L", (2000, 2000)).save(tmp_path / "a.png")
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for number in range(500):
            archive.write(tmp_path / "a.png", f"{number}.png")
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "ucascade", "eval", "face", tmp_path / "set.zip"]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment) as process:
        assert b"no boxes" in process.stderr.readline()
        assert list(scratch.glob("ucascade-*"))
        process.terminate()
        assert process.wait(60)
    assert not list(scratch.glob("ucascade-*"))


def test_the_flash_script_lets_a_fresh_clone_set_itself_up(tmp_path):
    (tmp_path / "tools").mkdir()
    script = shutil.copy(ROOT / "tools" / "flash.py", tmp_path / "tools")
    command = [sys.executable, "-I", "-S", script, "my model"]  # with nothing installed
    assert "pip install" in subprocess.run(command, capture_output=True, text=True).stderr
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "run.py").write_text("def main(command): print(command); raise SystemExit")
    shown = subprocess.check_output(command, text=True)
    assert shown.strip() == "['ucascade', 'flash', 'my model']"


def test_the_demo_needs_no_unix_module():
    program = (
        "import sys, serial.tools.list_ports\n"  # pyserial has its own way on each system
        "from ucascade.host.board import virtual\n"
        "from ucascade.tools.cli import main\n"
        "virtual.sys = type('Windows', (), {'platform': 'win32'})\n"
        "sys.modules |= dict.fromkeys(['termios', 'tty', 'pty', 'fcntl', 'resource'])\n"
        "main(['demo', '--frames', '2'])"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0 and "Windows" in done.stderr, done.stderr
    assert done.stdout.count('"score"') >= 2
