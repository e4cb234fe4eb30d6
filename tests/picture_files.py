"""Two hundred MNIST digits, written in the forms that people have pictures in."""

import gzip
import struct

import numpy as np
from PIL import Image

from mlpstudio import Model

MNIST = Model("mnist").dataset
IMAGES, LABELS = MNIST.x[:200].reshape(-1, 28, 28), MNIST.y[:200]


def write_idx(path, values):
    data = struct.pack(f">HBB{values.ndim}I", 0, 8, values.ndim, *values.shape)
    data += values.astype(np.uint8).tobytes()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def write_folder(root, images=IMAGES[:30], labels=LABELS[:30], ending="png"):
    for number, (image, label) in enumerate(zip(images, labels)):
        (root / str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(root / str(label) / f"{number:03}.{ending}")
    return root


def write_table(path, header=None, label_first=True, separator=",", form="%d"):
    rows = IMAGES.reshape(len(IMAGES), -1)
    table = np.column_stack([LABELS, rows] if label_first else [rows, LABELS])
    np.savetxt(path, table, form, separator, header=separator.join(header or ()), comments="")
    return path
