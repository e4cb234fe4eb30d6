"""Digits as a mouse might write them: several ways to write each, unsteadily and anywhere."""

import numpy as np


def arc(x, y, across, down, start=0.0, end=1.0):
    """Clockwise from the top, in whole turns."""
    turns = 2 * np.pi * np.linspace(start, end, 16)
    return list(zip(x + across * np.sin(turns), y - down * np.cos(turns)))


# In a box of 100. The framing was developed on these.
STYLES = {
    "0": [[arc(50, 50, 22, 35)], [arc(50, 50, 30, 34, 0.05, -1)]],
    "1": [[[(50, 15), (50, 85)]], [[(36, 32), (54, 15), (54, 85)]]],
    "2": [
        [[*arc(48, 32, 18, 16, -0.25, 0.35), (30, 82), (72, 82)]],
        [[*arc(48, 34, 22, 18, -0.2, 0.4), (40, 70), (24, 84), (50, 80), (80, 84)]],
    ],
    "3": [
        [arc(48, 33, 18, 16, -0.2, 0.5) + arc(48, 66, 20, 17, 0, 0.7)],
        [arc(44, 31, 24, 16, -0.12, 0.52) + arc(44, 66, 27, 19, -0.02, 0.63)],
    ],
    "4": [
        [[(52, 15), (28, 60), (72, 60)], [(60, 35), (58, 85)]],
        [[(32, 15), (29, 52), (72, 52)], [(65, 15), (65, 85)]],
        [[(62, 85), (62, 15), (24, 62), (78, 62)]],
    ],
    "5": [
        [[(68, 18), (36, 18), (33, 47), *arc(48, 64, 19, 19, -0.05, 0.68)]],
        [[(34, 16), (32, 46), *arc(46, 64, 25, 21, -0.03, 0.62)], [(34, 16), (76, 14)]],
    ],
    "6": [
        [[(58, 15), (40, 35), *arc(50, 67, 18, 17, 0.75, -0.25)]],
        [[*arc(58, 58, 28, 43, 0.03, -0.27), *arc(51, 68, 21, 17, 0.72, -0.2)]],
    ],
    "7": [[[(28, 18), (72, 18), (44, 85)]], [[(26, 20), (74, 16), (62, 48), (54, 86)]]],
    "7 crossed": [[[(30, 18), (70, 18), (45, 85)], [(38, 52), (72, 52)]]],
    "8": [
        [arc(50, 33, 15, 16), arc(50, 66, 17, 17)],
        [arc(50, 31, 19, 16, 0.2, -0.4) + arc(50, 68, 21, 17, 0.1, 0.9) + [(67, 27)]],
    ],
    "9": [
        [[*arc(49, 33, 17, 16, 0.25, -0.75), (66, 60), (58, 84), (38, 84)]],
        [[*arc(48, 32, 19, 17, 0.2, -0.8), (66, 40), (64, 86)]],
    ],
}
# Written afterwards and left alone, to judge it by.
UNSEEN_STYLES = {
    "0": [[arc(50, 50, 17, 36, 0.1, -0.88)], [arc(50, 50, 27, 33, -0.05, -1.12)]],
    "1": [[[(56, 14), (51, 50), (45, 86)]], [[(38, 28), (52, 14), (52, 84)], [(36, 85), (68, 85)]]],
    "2": [
        [[(28, 28), (40, 16), (58, 15), (68, 28), (60, 48), (28, 84), (74, 83)]],
        [[*arc(47, 33, 20, 18, -0.22, 0.3), (56, 66), *arc(36, 76, 11, 8, 0.35, 1.1), (76, 85)]],
    ],
    "3": [
        [[(30, 16), (68, 16), (46, 44), *arc(48, 65, 22, 21, 0, 0.68)]],
        [[(32, 22), (52, 14), (66, 26), (46, 48), (68, 58), (66, 78), (48, 86), (30, 80)]],
    ],
    "4": [
        [[(38, 14), (26, 56), (78, 54)], [(64, 20), (60, 88)]],
        [[(56, 14), (22, 60), (76, 61)], [(57, 14), (58, 87)]],
    ],
    "5": [
        [[(72, 15), (38, 17), (32, 46), (54, 42), (70, 56), (66, 78), (46, 86), (28, 78)]],
        [[(70, 16), (32, 16), (32, 44), *arc(47, 65, 22, 21, 0, 0.66)]],
    ],
    "6": [
        [[(64, 14), (44, 26), (32, 54), (34, 78), (52, 86), (68, 72), (58, 54), (34, 62)]],
        [[(52, 13), (35, 48), *arc(50, 69, 19, 16, 0.78, -0.12)]],
    ],
    "7": [[[(25, 16), (75, 17), (38, 86)]], [[(28, 28), (29, 17), (70, 16), (52, 86)]]],
    "7 crossed": [[[(26, 17), (72, 15), (50, 87)], [(42, 54), (78, 50)]]],
    "8": [
        [arc(51, 30, 17, 15), arc(49, 66, 22, 20)],
        [[(66, 22), (50, 14), (34, 26), (64, 64), (62, 82), (44, 86), (33, 70), (66, 26)]],
    ],
    "9": [
        [arc(48, 33, 20, 18), [(68, 30), (62, 60), (52, 87)]],
        [[*arc(50, 34, 20, 19, 0.3, -0.72), *arc(48, 62, 22, 24, 0.25, 0.62)]],
    ],
}


def written(styles, each, seed=0):
    """Yields a name from `styles` and strokes, `each` times for every way to write it."""
    random = np.random.default_rng(seed)
    for name, ways in styles.items():
        for strokes in ways * each:
            yield name, unsteady(strokes, random)


def unsteady(strokes, random):
    slant, tilt = random.normal(-0.05, 0.1), random.normal(0, 0.05)
    matrix = np.array([[random.uniform(0.8, 1.2), tilt], [slant, 1]]) * random.uniform(0.8, 3)
    waves, offset = random.normal(0, 1 / 25, (2, 2)), random.uniform(0, 100, 2)
    phases, result = random.uniform(0, 7, 2), []
    for stroke in map(np.array, strokes):
        along = np.linspace(0, len(stroke) - 1, max(24, 2 * len(stroke)))
        points = np.column_stack([np.interp(along, range(len(stroke)), each) for each in stroke.T])
        points += 3.5 * np.sin(points @ waves + phases) + random.normal(0, 0.6, points.shape)
        result.append([tuple(point) for point in (points @ matrix + offset).round().tolist()])
    return result
