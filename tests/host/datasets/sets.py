"""One small data set, written in each format."""

import json

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 1600, 40
BOXES = {
    "a.png": [[10, 5, 20, 10], [1240, 8, 30.5, 25.25]],
    "café mug.png": [[0, 0, 40, 40]],
    "empty.png": [],
}


def picture(path, width=WIDTH, height=HEIGHT, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", (width, height), 90).save(path, **options)
    return path


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def boxes_of(examples):
    return {example.source.name: np.round(example.boxes, 3).tolist() for example in examples}


def _pictures(folder):
    for name in BOXES:
        picture(folder / name)


def as_csv(folder):
    _pictures(folder / "images")
    rows = [[name, *box] for name, boxes in BOXES.items() for box in boxes or [[""] * 4]]
    lines = ["image,x,y,w,h", *(",".join(map(str, row)) for row in rows)]
    return write(folder / "boxes.csv", "\n".join(lines) + "\n")


def voc_text(name, objects, size=(WIDTH, HEIGHT)):
    """`objects` are (class, box, difficult)."""
    lines = ["<annotation>", f"<filename>{name}</filename>"]
    lines.append(f"<size><width>{size[0]}</width><height>{size[1]}</height></size>")
    for kind, (x, y, w, h), difficult in objects:
        lines.append(f"<object><name>{kind}</name><difficult>{difficult}</difficult>")
        lines.append(f"<bndbox><xmin>{x + 1}</xmin><ymin>{y + 1}</ymin>")
        lines.append(f"<xmax>{x + w}</xmax><ymax>{y + h}</ymax></bndbox></object>")
    return "\n".join([*lines, "</annotation>\n"])


def as_voc(folder):
    _pictures(folder / "JPEGImages")
    for name, boxes in BOXES.items():
        text = voc_text(name, [("mug", box, 0) for box in boxes])
        write(folder / "Annotations" / name.replace(".png", ".xml"), text)
    return folder / "Annotations" / "a.xml"


def as_yolo(folder):
    _pictures(folder / "images")
    write(folder / "data.yaml", "train: images\nnc: 2\nnames:\n- cup\n- mug\n")
    for name, boxes in BOXES.items():
        rows = [
            f"1 {(x + w / 2) / WIDTH} {(y + h / 2) / HEIGHT} {w / WIDTH} {h / HEIGHT}\n"
            for x, y, w, h in boxes
        ]
        write(folder / "labels" / name.replace(".png", ".txt"), "".join(rows))
    return folder / "labels" / "a.txt"


def coco_data():
    images = [
        {"id": at, "file_name": name, "width": WIDTH, "height": HEIGHT}
        for at, name in enumerate(BOXES)
    ]
    boxes = [(at, box) for at, boxes in enumerate(BOXES.values()) for box in boxes]
    annotations = [
        {"id": 70 + k, "image_id": at, "category_id": 7, "bbox": box, "iscrowd": 0}
        for k, (at, box) in enumerate(boxes)
    ]
    categories = [{"id": 0, "name": "things"}, {"id": 7, "name": "mug"}]
    return {"images": images, "annotations": annotations, "categories": categories}


def as_coco(folder):
    _pictures(folder)
    return write(folder / "_annotations.coco.json", json.dumps(coco_data(), indent=1))


def as_opencv(folder):
    _pictures(folder / "img")
    write(folder / "bg.txt", "img\\empty.png\n")
    rows = [
        f"img/{name} {len(boxes)} " + "  ".join(" ".join(map(str, box)) for box in boxes) + "\n"
        for name, boxes in BOXES.items()
        if boxes
    ]
    return write(folder / "info.dat", "".join(rows))


def edge_impulse_boxes(boxes):
    return [
        dict(zip(("x", "y", "width", "height"), box, strict=True), label="mug") for box in boxes
    ]


def as_edge_impulse(folder):
    _pictures(folder)
    boxes = {name: edge_impulse_boxes(boxes) for name, boxes in BOXES.items()}
    data = {"version": 1, "type": "bounding-box-labels", "boundingBoxes": boxes}
    return write(folder / "bounding_boxes.labels", json.dumps(data, indent=1))


WRITERS = [as_csv, as_voc, as_yolo, as_coco, as_opencv, as_edge_impulse]
