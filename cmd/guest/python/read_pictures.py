# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = [
#     "rapidocr-onnxruntime==1.4.4",
#     "onnxruntime==1.20.1",
#     "opencv-python-headless==4.10.0.84",
#     "numpy==2.1.3",
#     "pillow==11.0.0",
#     "pyclipper==1.3.0.post6",
#     "pyyaml==6.0.2",
#     "shapely==2.0.6",
# ]
# ///
"""read_pictures.py FILE...: print the English and Chinese text in each picture.

A picture's lines come after "begin FILE" and before "end FILE", each with "| " in front.
Nothing is printed for a file that is no picture.

The packages above are installed without what they say they need: RapidOCR asks for a build of
OpenCV that needs libGL. Its wheel has the models.
"""

from __future__ import annotations

import sys
import unicodedata
from typing import Any, NamedTuple

from PIL import Image
from rapidocr_onnxruntime import RapidOCR

FORMATS = ["PNG", "JPEG", "GIF", "WEBP", "BMP"]
MOST_PIXELS = 40_000_000
MOST_CHARACTERS = 8000
MARGIN = 16  # text that touches an edge is missed
# A narrower picture is padded, since RapidOCR enlarges each until its shorter side is long.
WIDEST_SHAPE = 4


class Box(NamedTuple):
    """A stretch of text, and where it is."""

    left: float
    top: float
    bottom: float
    text: str


def load(path: str) -> Image.Image | None:
    """The picture on a margin of its own background, or None if it cannot be used."""
    try:
        with Image.open(path, formats=FORMATS) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                return None
            picture = opened.convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    _, background = max(flat.resize((32, 32), Image.Resampling.NEAREST).getcolors(32 * 32))
    width = max(flat.width, flat.height // WIDEST_SHAPE) + 2 * MARGIN
    height = max(flat.height, flat.width // WIDEST_SHAPE) + 2 * MARGIN
    page = Image.new("RGB", (width, height), background)
    page.paste(flat, (MARGIN, MARGIN))
    return page


def find_boxes(engine: Any, picture: Image.Image) -> list[Box]:
    # A screenshot is upright, and the classifier would turn some lines over.
    found, _ = engine(picture, use_cls=False)
    boxes = []
    for corners, text, _ in found or []:
        xs, ys = zip(*corners)
        # The model often takes ASCII punctuation for its full-width form.
        words = unicodedata.normalize("NFKC", text).split()
        boxes.append(Box(min(xs), min(ys), max(ys), " ".join(words)))
    return boxes


def in_reading_order(boxes: list[Box]) -> list[str]:
    """Lines from top to bottom. A box joins the line that its middle is level with."""
    rows: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: box.top + box.bottom):
        if rows and (box.top + box.bottom) / 2 < rows[-1][0].bottom:
            rows[-1].append(box)
        else:
            rows.append([box])
    return [" ".join(box.text for box in sorted(row)) for row in rows]


def main() -> None:
    # Idle threads spin, which is slow on a busy machine.
    engine = RapidOCR(intra_op_num_threads=1, inter_op_num_threads=1)
    for path in sys.argv[1:]:
        picture = load(path)
        if picture is None:
            continue
        text = "\n".join(in_reading_order(find_boxes(engine, picture)))
        lines = "".join(f"| {line}\n" for line in text[-MOST_CHARACTERS:].splitlines())
        sys.stdout.buffer.write(f"\nbegin {path}\n{lines}end {path}\n".encode())
        sys.stdout.flush()


if __name__ == "__main__":
    main()
