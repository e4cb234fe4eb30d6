"""Tables on which a random split flatters, each with fresh rows that tell the truth."""

import numpy as np

START = np.datetime64("2021-01-01T00")


def subjects(seed, name="subject#"):
    """Each patient has a signature in the inputs and a level of their own, which are unrelated."""
    random = np.random.default_rng(seed)

    def rows(first, people, visits):
        who = np.repeat(np.arange(people), visits)
        signs = random.normal(size=(people, 5))[who] + 0.1 * random.normal(size=(len(who), 5))
        dose = random.normal(size=len(who))
        level = dose + random.normal(size=people)[who] + 0.1 * random.normal(size=len(who))
        columns = {name: who + first, "dose": dose, **dict(zip("abcde", signs.T)), "level": level}
        order = random.permutation(len(who))
        return {title: values[order] for title, values in columns.items()}

    return rows(1, 80, 12), rows(100, 1500, 1)


def _wandering(random, count, memory):
    steps = random.normal(size=count + 4 * memory)
    smooth = np.convolve(steps, np.hanning(4 * memory + 1), "valid")
    return smooth / smooth.std()


def series(seed, dated=True):
    """Slow inputs tell the time, and so does the part of the target that they do not cause."""
    random, count = np.random.default_rng(seed), 5000
    slow = {name: _wandering(random, count, 8) for name in "abcde"}
    wind = random.normal(size=count) if dated else _wandering(random, count, 4)
    level = wind + _wandering(random, count, 8) + 0.1 * random.normal(size=count)
    columns = {"when": START + np.arange(count)} if dated else {}
    columns |= {"wind": wind, **slow, "level": level}
    return tuple(
        {t: v[part] for t, v in columns.items()} for part in np.split(np.arange(count), [1400])
    )


def shuffled_series(seed):
    known, fresh = series(seed)
    order = np.random.default_rng(seed).permutation(len(known["level"]))
    return {title: values[order] for title, values in known.items()}, fresh


def recording(seed):
    return series(seed, dated=False)


def copies(seed):
    random = np.random.default_rng(seed)

    def rows(count, times):
        x = random.normal(size=(count, 8)).round(2)
        level = x[:, 0] + random.normal(size=count)
        order = random.permutation(np.repeat(np.arange(count), times))
        return {**dict(zip("abcdefgh", x[order].T)), "level": level[order]}

    return rows(300, 4), rows(2000, 1)


TRAPS = {
    subjects: ("group", "subject#"),
    series: ("time", "when"),
    shuffled_series: ("time", "when"),
    recording: ("time", None),
    copies: ("group", None),
}


def shown_and_true(model, fresh):
    """R² on the validation rows and on fresh ones. Below zero counts as zero."""
    model.train()
    errors = model.predict(fresh) - fresh["level"]
    true = 1 - np.mean(errors**2) / fresh["level"].var()
    return np.maximum([model.results().validation.score, true], 0)


def written(path, columns):
    rows = [list(columns), *zip(*columns.values())]
    path.write_text("\n".join(",".join(map(str, row)) for row in rows))
    return path
