from mlpstudio import Model
from mlpstudio.analysis.parts import Part


def deep(**options):
    return Model("digits", hidden=(24,) * 24, activation="sigmoid", **options)


def test_one_action_makes_a_deep_stack_on_one_card(open_window):
    app = open_window(Model("moons", hidden=(6,)))
    stack = app.window.designer.network.stack
    app.type(stack.depth_box, 24)
    [card] = stack.cards
    app.choose(card.norm, "Batch norm")
    app.click(card.skip)
    *hidden, _ = app.model.network.layers
    assert [layer.norm.key for layer in hidden] == ["batch"] * 24
    assert [layer.has_skip for layer in hidden] == [False] + [True] * 23
    assert card.note.text() == "The skips begin at layer 2, as layer 1 has 2 in, 6 out."
    for _ in range(3):
        app.press("Ctrl+Z")
    assert app.model.network.shape == (2, 6, 1)


def test_a_layer_added_to_a_run_can_be_changed_and_moved_alone(open_window):
    app = open_window(Model("moons", hidden=(6,) * 5, residual=True))
    stack = app.window.designer.network.stack
    app.click(stack.add)
    app.type(stack.cards[1].units, 3)
    assert stack.cards[1].note.isVisible()
    assert "6 in, 3 out" in stack.cards[1].note.text()
    app.type(stack.cards[0].repeats, 4)
    stack.cards[1].grip.setFocus()
    app.press("Up")
    assert app.model.network.shape == (2, 3, 6, 6, 6, 6, 1)
    assert [card.number.text() for card in stack.cards] == ["1", "2–5"]


def test_the_diagram_shows_24_layers_unscrolled_with_norms_and_skips(open_window):
    app = open_window(deep(norm="layer", residual=True))
    diagram = app.tab.diagram
    assert diagram.width() == diagram.parentWidget().width()
    assert {"layer norm", "skip"} <= {entry.text for entry in diagram.key()}
    app.hover(diagram, diagram.places.columns[20].tiles[7].center().toPoint())
    assert diagram.hovered == Part("neuron", 19, 7)
    assert "gain 1 and shift 0" in diagram.hover.details.text()
    assert "+ h19.8" in diagram.hover.details.text()


def test_the_histograms_show_gradients_vanish_and_normalisation_mend_them(open_window):
    app = open_window(deep())
    tab = app.turn_to("Layers")
    app.click(tab.chips.by_key["histograms"])
    plot = tab.page.gradients.plot
    assert plot.shown.sizes[0] < 1e-10 * plot.shown.sizes[23]
    fullest = plot.shown.shares[[0, 23]].argmax(axis=1)
    assert fullest[0] < 5
    assert fullest[1] > 30
    middle = plot.shown.edges[fullest[0] : fullest[0] + 2].mean()
    picture = plot.grab().toImage()
    assert picture.pixelColor(plot.pixel_at(1, middle)).saturation() > 100
    assert picture.pixelColor(plot.pixel_at(24, middle)).saturation() < 30
    app.choose(app.window.designer.network.stack.cards[0].norm, "Batch norm")
    assert plot.shown.sizes[0] > 0.1 * plot.shown.sizes[23]


def test_every_page_of_the_layers_tab_takes_norms_and_skips(open_window):
    model = Model("moons", hidden=(2,) * 9, norm="batch", residual=True)
    model.train(2)
    app = open_window(model)
    tab = app.turn_to("Layers")
    for chip in tab.chips.buttons.values():
        app.click(chip)
        assert not tab.page.grab().isNull()
    app.click(tab.chips.by_key["weights"])
    assert tab.page.cards[0].plot.up.column.categories == ("x1", "x2", "bias", "gain", "shift")


def test_many_unlike_layers_get_their_cards_a_few_at_a_time(open_window, qtbot):
    driver = open_window(Model("xor"))
    widths = [2, 3, 4] * 4
    layers = [{"units": units, "activation": "tanh"} for units in widths]
    driver.document.edit("Edit", {"network.hidden": layers})
    cards = driver.window.designer.network.stack.cards
    qtbot.waitUntil(lambda: len(cards) == len(widths))
    driver.type(cards[-1].units, 9)
    assert list(driver.model.network.shape[1:-1]) == [*widths[:-1], 9]
