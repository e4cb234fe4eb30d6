"""A layer's matrices, set in type, each with its name and shape under it."""

from mlpstudio.analysis.backprop.formula import Quantity
from mlpstudio.analysis.backprop.matrices import Matrix, MatrixFormula
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.typesetting import boxes
from mlpstudio_app.widgets.typesetting.boxes import EM, Box, line, placed, space, word
from mlpstudio_app.widgets.typesetting.reader import Reader, numeral
from mlpstudio_app.workspaces.backprop.inks import ink_of
from mlpstudio_app.workspaces.backprop.typeset import Equation, symbol

MOST, FEWEST = 8, 4  # rows or columns, with the dots


def typeset_matrices(formula: MatrixFormula, marked: Quantity | None, fold: bool) -> Equation:
    """A large matrix shows its first rows and columns, and those of the `marked` parameter."""
    most = FEWEST if fold else MOST
    result, *arguments = (
        _captioned(each, _grid(each, marked, most)) for each in (formula.result, *formula.arguments)
    )
    source = formula.rule.format(*(f"@{at}" for at in range(len(arguments))))
    side = Reader(source, theme.colours.text, lambda at, _: arguments[at]).pieces()
    return Equation(formula.title, result, [side])


def _grid(matrix: Matrix, marked: Quantity | None, most: int) -> Box:
    def entry(row: int | None, column: int | None) -> Box:
        if row is None or column is None:
            dots = "⋯" if row is not None else "⋮" if column is not None else ""
            return line([word(dots, theme.colours.muted), space(0.6)])
        quantity = matrix.cell(row, column)
        return numeral(quantity.value, ink_of(quantity))._replace(quantity=quantity)

    if not matrix.numbers.ndim:
        return entry(0, 0)
    wanted = _place_of(marked, matrix)
    rows, columns = (_shown(*each, most) for each in zip(matrix.values.shape, wanted))
    cells = [[entry(row, column) for column in columns] for row in rows]
    return boxes.matrix(cells, theme.colours.text)


def _place_of(marked: Quantity | None, matrix: Matrix) -> tuple[int, int]:
    """The row and column that the marked parameter's own working uses."""
    if marked is None or marked.layer is None:
        return 0, 0
    source, unit = (marked.units[0] - 1) * (len(marked.units) > 1), marked.units[-1] - 1
    later = (matrix.layer or 0) - marked.layer
    place = {"X": (source, 0), "Δ": (unit, 0)}.get(matrix.letter)
    if place is None and matrix.numbers.ndim == 2:
        place = (unit, 0) if later > 0 else (source, unit)
    elif place is None:
        is_input = matrix.letter == "x" or (matrix.layer and later < 0)
        place = (source if is_input else unit * (later <= 0)), 0
    return (place[1], place[0]) if matrix.transposed else place


def _shown(size: int, wanted: int, most: int) -> list[int | None]:
    """None stands for dots."""
    if size <= most:
        return list(range(size))
    if wanted < most - 1:
        return [*range(most - 1), None]
    if wanted == size - 1:
        return [*range(most - 2), None, wanted]
    return [*range(most - 3), None, wanted, None]


def _captioned(matrix: Matrix, grid: Box) -> Box:
    ink, muted = ink_of(matrix.name), theme.colours.muted
    name = symbol(matrix.name._replace(gradient=False))
    if matrix.gradient:  # a fraction would be too tall here
        name = line(
            [word("∂L/∂", ink, italic=True), symbol(matrix.name._replace(gradient=False), ink)]
        )
    if matrix.transposed:
        name = boxes.scripted(name, ink, "T")
    rows, columns = matrix.values.shape
    shape = [space(0.3), word(f"{rows}×{columns}", muted, 0.85)] * bool(matrix.numbers.ndim)
    caption = boxes.scaled(line([name, *shape]), 0.9, 0.9)
    width = max(grid.width, caption.width) + 0.15 * EM
    return placed(
        ((width - grid.width) / 2, 0, grid),
        ((width - caption.width) / 2, grid.below + EM, caption),
    )._replace(width=width)
