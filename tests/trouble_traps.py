"""Tables with a give-away or a slip, each with fresh rows that tell the truth."""

import numpy as np

HONEST = ["warmth", "wind", "rain"]


def weather(seed, rows=300):
    random = np.random.default_rng(seed)
    x = random.normal(size=(3, rows)).round(2)
    hires = (400 + 60 * x[0] - 30 * x[1] + 60 * random.normal(size=rows)).round()
    return dict(zip(HONEST, x)), hires, random


def two_classes(hires):
    return np.where(hires > 420, "busy", "quiet")


def parts(hires, random):
    casual = (hires * random.uniform(0.1, 0.6, len(hires))).round()
    return {"casual": casual, "registered": hires - casual}, hires


def with_typos(hires, random):
    columns, hires = parts(hires, random)
    columns["casual"][:3] += 50
    columns["registered"][5:25] = np.nan
    return columns, hires


def difference(hires, random):
    start = random.integers(0, 1e6, len(hires))
    return {"start": start, "end": start + hires}, hires


def ratio(hires, random):
    fare = random.uniform(2, 9, len(hires)).round(2)
    return {"fare": fare, "takings": (fare * hires).round()}, hires


# Each makes the inputs that give the target away, and the target.
GIVEAWAYS = {
    "copy": lambda y, r: ({"tally": y}, y),
    "other unit": lambda y, r: ({"tally": (y / 12).round(1)}, y),
    "logarithm": lambda y, r: ({"tally": np.log(y).round(2)}, y),
    "falling rank": lambda y, r: ({"place": (-y).argsort().argsort() + 5}, y),
    "bands": lambda y, r: (
        {"level": np.array(["low", "mid", "top"])[np.digitize(y, [350, 450])]},
        y,
    ),
    "cut": lambda y, r: ({"tally": y}, two_classes(y)),
    "recoding": lambda y, r: ({"code": np.where(y > 420, 7, 3)}, two_classes(y)),
    "other labels": lambda y, r: ({"flag": np.where(y > 420, "red", "green")}, two_classes(y)),
    "missing": lambda y, r: (
        {"queue": np.where(y > 420, r.random(len(y)), np.nan)},
        two_classes(y),
    ),
    "zero": lambda y, r: ({"queue": (y > 420) * r.uniform(5, 9, len(y))}, two_classes(y)),
    "sum": parts,
    "sum with typos and gaps": with_typos,
    "difference": difference,
    "ratio": ratio,
}


def leaky(kind, seed, rows=300):
    honest, hires, random = weather(seed, rows)
    leaks, target = GIVEAWAYS[kind](hires, random)
    return honest | leaks | {"target": target}, list(leaks)


def with_giveaway(kind):
    def tables(seed):
        known, leaks = leaky(kind, seed, 600)
        unknown = dict.fromkeys(leaks, np.full(1500, np.nan))
        return known, leaky(kind, 100 + seed, 1500)[0] | unknown

    return tables


def slipped(column, factor):
    def tables(seed):
        (honest, hires, _), (later, truth, _) = weather(seed, 600), weather(100 + seed, 1500)
        known = honest | {"target": hires}
        known[column][7] *= factor
        return known, later | {"target": truth}

    return tables


def shown_and_true(model, fresh):
    """The score on the validation rows and on fresh ones. Below zero counts as zero."""
    model.train()
    answers, truth = model.predict(fresh), fresh["target"]
    if model.dataset.classifies:
        true = np.mean(answers == truth)
    else:
        true = 1 - np.mean((answers - truth) ** 2) / truth.var()
    return np.maximum([model.results().validation.score, true], 0)
