"""Prints the first release's reading of a still. Run it as a script, with that release's `src` on PYTHONPATH."""

import json
import sys

import numpy as np
from deskhand.routines.sight import Sight
from PIL import Image

from deskhand.core.frame import Frame


def reading(still: str) -> dict:
    """Its controls are the elements that are not plain text."""
    elements = Sight().scene(Frame(np.asarray(Image.open(still).convert("RGB")))).elements
    controls = [
        {
            "kind": each.kind,
            "name": each.label,
            "value": each.value,
            "checked": each.checked,
            "box": [int(number) for number in (each.rect.x, each.rect.y, each.rect.width, each.rect.height)],
        }
        for each in elements
        if each.kind != "text"
    ]
    return {"controls": controls}


if __name__ == "__main__":
    for path in sys.argv[1:]:
        print(json.dumps(reading(path), default=bool), flush=True)
