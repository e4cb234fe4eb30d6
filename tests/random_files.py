"""What the random user has to open and to paste: one file of each kind that the program reads."""

import shutil
from pathlib import Path

import numpy as np

import picture_files
import split_traps
import trouble_traps

SHOP = "size;colour;price;sold\n" + "".join(
    f"{n % 11},5;{('red', '<b>blue', '')[n % 3]};{n * 7 % 23};{'yes' if n % 5 < 2 else 'no'}\n"
    for n in range(60)
)
CLIPPINGS = SHOP, "[[0.1, -2], [3, 4]]", "0\t0\t0\n0\t1\t1\n1\t0\t1\n1\t1\t0", "1e300\tnan\tcat", ""
FIXTURES = Path(__file__).parent / "fixtures"


def furnish(folder):
    (folder / "shop.csv").write_text(SHOP)
    (folder / "broken.mlp").write_bytes(b"PK" + bytes(40))
    weather, hires, _ = trouble_traps.weather(0)
    tables = {
        "patients": split_traps.subjects(0)[0],
        "series": split_traps.shuffled_series(0)[0],
        "giveaway": trouble_traps.leaky("sum", 0)[0],
        "slip": trouble_traps.slipped("target", 1000)(0)[0],
        "rare": weather | {"target": np.where(hires > 540, "fault", "fine")},
    }
    for name, columns in tables.items():
        split_traps.written(folder / f"{name}.csv", columns)
    images, labels = picture_files.IMAGES[:40], picture_files.LABELS[:40]
    picture_files.write_table(folder / "pixels.csv")
    picture_files.write_folder(folder / "grey")
    picture_files.write_folder(folder / "colour", np.stack([images, ~images, images // 2], -1))
    shutil.copy(next((folder / "grey").rglob("*.png")), folder / "one.png")
    np.savez(folder / "packed.npz", images=images[:, 4:24], labels=labels % 2)
    for name in "houses.mlp", "compared.mlp", "xor-hand-in.mlp", "own.lesson":
        shutil.copy(FIXTURES / "format-1" / name, folder)
    for name in "cover_sheet_first.xlsx", "truth_table.csv":
        shutil.copy(FIXTURES / "tables" / name, folder)
