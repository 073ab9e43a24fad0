"""`ucascade import` and `ucascade export`."""

from ucascade.cascades import storage

from ..host.opencv.files import cascade
from ..layered_models import random_haar


def test_import_writes_a_model_named_after_its_file_and_spares_the_cascade(cli, tmp_path):
    source, model = tmp_path / "in.xml", tmp_path / "new folder" / "mug.ucm"
    source.write_text(cascade("lbp"))
    done = cli("import", source, "-o", model)
    assert done.stdout.strip() == str(model) and "18x15 lbp cascade of 3 stages" in done.stderr
    assert storage.load(model).name == "mug"
    done = cli("import", source, "-o", source, check=False)
    assert done.returncode and "left alone" in done.stderr and source.read_text() == cascade("lbp")


def test_a_failed_import_names_the_file_and_writes_nothing(cli, tmp_path):
    done = cli("import", tmp_path / "absent.xml", "-o", tmp_path / "out.ucm", check=False)
    assert done.returncode and "absent.xml: cannot read" in done.stderr
    assert not list(tmp_path.iterdir())


def test_export_writes_xml_and_spares_the_model(cli, tmp_path):
    model, xml = tmp_path / "toy.ucm", tmp_path / "toy.xml"
    storage.save(random_haar(), model)
    cli("export", model, "-o", xml)
    assert "<featureType>HAAR</featureType>" in xml.read_text()
    done = cli("export", model, "-o", model, check=False)
    assert done.returncode and "left alone" in done.stderr and storage.load(model).name == "toy"
