"""Saving and opening network files, sound and otherwise."""

import errno
import io
import json
import random
import threading
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlpstudio import Model, StudioError, load, save
from mlpstudio.files.contents import Attachment, Contents, SideRun
from mlpstudio.files.network_file import read, write
from mlpstudio.rewinding import rewind
from support import (
    RESTLESS,
    assert_one_sentence,
    assert_same_run,
    coloured_sizes,
    fruit_file,
    model_of,
)


def trained(epochs, changes=None):
    model = model_of(
        "moons", RESTLESS | {"data.rows": 60, "training.batch_size": 16} | (changes or {})
    )
    model.train(epochs)
    return model


@pytest.fixture
def path(tmp_path):
    save(trained(3), tmp_path / "run.mlp")
    return tmp_path / "run.mlp"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, parts):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def assert_refused(path, words):
    for opener in load, read:
        with pytest.raises(StudioError, match=words) as refusal:
            opener(path)
        assert_one_sentence(str(refusal.value))


@pytest.mark.parametrize("batches", [0, 150, 151])
def test_saving_halfway_changes_nothing(path, batches):
    model, straight = trained(0), trained(100)
    for _ in range(batches):
        model.trainer.step_batch()
    save(model, path)
    model = load(path)
    model.train(100 - model.history.epochs)
    assert_same_run(model.trainer, straight.trainer)
    assert model.trainer.timeline.epochs == straight.trainer.timeline.epochs


def test_a_loaded_run_rewinds_like_the_original(path):
    model = trained(5, {"training.optimizer": "sgd", "training.learning_rate": 1})
    model.under(model.project.edit({"training.optimizer": "adam", "training.learning_rate": 0.2}))
    model.train(260)
    save(model, path)
    loaded = load(path)
    assert loaded.trainer.timeline.epochs == model.trainer.timeline.epochs
    for epoch in model.trainer.timeline.epochs[::20]:
        one, other = rewind(loaded, epoch), rewind(model, epoch)
        one.train(2)
        other.train(2)
        assert_same_run(one.trainer, other.trainer)


def test_settings_not_yet_used_and_an_edited_weight_survive(path):
    model = trained(4)
    model.under(model.project.edit({"training.optimizer": "momentum", "training.l2": 0.1}))
    model.set_parameter(1, 3.0)
    save(model, path)
    loaded = load(path)
    loaded.train(3)
    model.train(3)
    assert_same_run(loaded.trainer, model.trainer)


def test_a_diverged_run_reopens_with_its_best_weights(path):
    model = model_of("three_inputs", {"training.optimizer": "sgd", "training.learning_rate": 10})
    assert model.train().stop_reason == "diverged"
    save(model, path)
    assert_array_equal(load(path).predict([[1, 2, 3]]), model.predict([[1, 2, 3]]))


def test_contents_are_written_as_they_were_while_training_goes_on(path):
    model, saved = trained(20), threading.Event()
    contents = Contents.of(model)
    worker = threading.Thread(target=model.train, args=(10**6, saved.is_set))
    worker.start()
    try:
        while model.history.epochs < 100:
            write(contents, path)
        write(contents, path)
    finally:
        saved.set()
        worker.join()
    loaded = load(path)
    assert_same_run(loaded.trainer, trained(20).trainer)
    assert loaded.trainer.timeline.epochs == list(range(21))


@pytest.mark.parametrize("batches", [0, 1])
def test_a_snapshot_stays_as_it_was_and_is_free_between_epochs(batches):
    model, twin = trained(2), trained(2)
    for each in [model, twin] * batches:
        each.trainer.step_batch()
    contents = Contents.of(model)
    shared = contents.arrays["parameters"] is model.trainer.timeline.latest.state
    assert shared == (not batches)
    model.train(2)
    assert_same_run(contents.model().trainer, twin.trainer)


def test_a_full_disk_leaves_the_old_file(path, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(np.lib.format, "write_array", fail)
    with pytest.raises(StudioError, match="No space left"):
        save(trained(5), path)
    assert path.read_bytes() == before


def with_companions():
    fruit = coloured_sizes()  # it has gaps, and NaN does not equal itself
    sides = (
        SideRun("abandoned", "../<b>x</b>", Contents.of(model_of(coloured_sizes()))),
        SideRun("pinned", "moons", Contents.of(trained(4))),
        SideRun("pinned", "moons", Contents.of(trained(6))),
    )
    attachments = {
        "a/b": Attachment({"done": [1, None, "é"]}, {"../x": np.eye(2), "n": np.uint8([7])}),
        "lesson": Attachment(3),
    }
    return replace(Contents.of(model_of(fruit)), side_runs=sides, attachments=attachments)


def test_companions_come_back_and_equal_data_is_stored_once(path):
    write(contents := with_companions(), path)
    assert [name for name in members(path) if name.endswith("x.npy")] == ["x.npy", "runs/1/x.npy"]
    again = read(path)
    for side, original in zip(again.side_runs, contents.side_runs, strict=True):
        assert side[:2] == original[:2]
        assert_same_run(side.contents.model().trainer, original.contents.model().trainer)
    assert again.attachments["lesson"] == Attachment(3)
    assert again.attachments["a/b"].values == {"done": [1, None, "é"]}
    assert again.attachments["a/b"].arrays["../x"].tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("carry", [lambda model: model, Model.restarted], ids=["same", "restarted"])
def test_load_train_and_save_keeps_the_companions(path, carry):
    write(with_companions(), path)
    model = carry(load(path))
    model.train(2)
    save(model, path)
    again = read(path)
    assert (again.epoch, len(again.side_runs), list(again.attachments)) == (2, 3, ["a/b", "lesson"])


@pytest.mark.parametrize("bad", [Attachment({1, 2}), Attachment(arrays={"a": np.array(["x"])})])
def test_an_attachment_that_could_not_be_read_back_is_refused(path, bad):
    with pytest.raises(StudioError, match=r"not JSON|not hold numbers"):
        write(replace(read(path), attachments={"bad": bad}), path)
    assert read(path).attachments == {}


def test_another_run_can_take_over_the_companions(path):
    write(Contents.of(trained(1)).with_companions_of(with_companions()), path)
    assert (read(path).epoch, len(read(path).side_runs)) == (1, 3)


def test_numpy_alone_opens_it(path):
    with np.load(path) as archive:
        assert_array_equal(archive["parameters"], trained(3).network.parameters)
        assert archive["timeline/counts"][:, 0].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "foreign", [b"", b"a,b\n1,2\n", {"sheet.xml": "x"}, {"manifest.json": '{"name": "an app"}'}]
)
def test_a_foreign_file_is_named_as_such(path, foreign):
    path.write_bytes(foreign) if isinstance(foreign, bytes) else rewrite(path, foreign)
    assert_refused(path, "is not an MLP Studio network file")


def test_a_missing_file_and_a_newer_one(path):
    assert_refused(path.with_name("gone.mlp"), "Cannot open")
    rewrite(path, {"manifest.json": json.dumps({"format": "mlp-studio-network", "version": 3})})
    assert_refused(path, "saved by a newer MLP Studio")


def test_any_missing_misshapen_or_pickled_part_is_damage(path):
    sound = members(path)
    for name in sound.keys() - {"manifest.json"}:
        array = np.load(io.BytesIO(sound[name]))
        rewrite(path, {other: data for other, data in sound.items() if other != name})
        assert_refused(path, "damaged")
        for data in npy(array[:-1]), npy(array.astype(object)), sound[name][:-4]:
            rewrite(path, sound | {name: data})
            assert_refused(path, "damaged")


@pytest.mark.parametrize("code", [-1, 99])
def test_an_input_for_a_category_that_does_not_exist_is_damage(tmp_path, code):
    save(Model(fruit_file(tmp_path)), path := tmp_path / "fruit.mlp")
    sound = members(path)
    manifest = json.loads(sound["manifest.json"])
    next(filter(None, manifest["preparation"]["levels"]))[0] = code
    rewrite(path, sound | {"manifest.json": json.dumps(manifest)})
    assert_refused(path, "damaged")


def test_flipped_or_cut_bytes_give_a_refusal_or_the_same_run(path):
    sound, chance, expected, refused = path.read_bytes(), random.Random(0), trained(3), 0
    for attempt in range(300):
        data, place = bytearray(sound), chance.randrange(len(sound))
        data[place] ^= 1 << chance.randrange(8)
        path.write_bytes(data if attempt % 10 else sound[:place])
        try:
            model = load(path)
        except StudioError as refusal:
            assert_one_sentence(str(refusal))
            refused += 1
        else:
            assert_same_run(model.trainer, expected.trainer)
    assert refused > 200


def places(value):
    """Every (container, key) of a JSON document."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def test_odd_values_give_a_refusal_or_a_run_that_works(path):
    sound, chance, opened = members(path), random.Random(0), 0
    for attempt in range(400):
        if attempt % 2:
            manifest = json.loads(sound["manifest.json"])
            container, key = chance.choice(list(places(manifest)))
            container[key] = chance.choice([None, -1, 0, 2, 1e300, 10**30, "", "sgd", [], {}, True])
            rewrite(path, sound | {"manifest.json": json.dumps(manifest)})
        else:
            name = chance.choice(sorted(sound.keys() - {"manifest.json"}))
            array = np.load(io.BytesIO(sound[name]))
            array = array.astype(chance.choice(["f4", "f8", "i8"]))
            array.flat[chance.randrange(array.size)] = chance.choice([0, 1, 2, 2**40])
            rewrite(path, sound | {name: npy(array)})
        try:
            model = read(path).model()
        except StudioError as refusal:
            assert_one_sentence(str(refusal))
            continue
        opened += 1
        for run in model, rewind(model, model.trainer.timeline.epochs[1]):
            run.train(1)
            assert len(run.predict([[0, 0]])) == 1
    assert 20 < opened < 300
