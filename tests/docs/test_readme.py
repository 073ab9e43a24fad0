import csv
import io
import re
import shlex
import subprocess
import sys

import pytest

from ..conftest import ROOT

PAGES = sorted({*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("cascades/**/*.md")})


def test_the_own_object_example_runs_as_written(tmp_path, cli):
    section = (ROOT / "README.md").read_text(encoding="utf-8").partition("## Your own object")[2]
    lines = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1].splitlines()
    (_, script, *arguments), *commands = (shlex.split(line, comments=True) for line in lines)
    subprocess.run([sys.executable, ROOT / script, *arguments], cwd=tmp_path, check=True)
    printed = {words[1]: cli(*words[1:], cwd=tmp_path).stdout for words in commands}

    assert "held-out recall" in printed["train"]
    (found,) = csv.DictReader(io.StringIO(printed["detect"]))
    label = next(csv.DictReader(io.StringIO((tmp_path / "signs/boxes.csv").read_text())))
    for key in "xywh":
        assert int(found[key]) == pytest.approx(int(label[key]), abs=0.15 * int(label["w"]))
    for name in ("sign.html", "out/sign.h", "out/sign.mpy"):
        assert (tmp_path / name).stat().st_size > 10_000


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
