"""Which of the data's text an export carries, so that its owner knows before handing it on."""

from mlpstudio.data.readers import listed
from mlpstudio.files.exports.recipe import Recipe
from mlpstudio.model import Model
from mlpstudio.plurals import counted

SHOWN = 8  # of each kind of text, and of the kinds
NAMES_THE_DATA = ("onnx", "xlsx")


def carried_text(recipe: Recipe, kind: str) -> dict[str, list[str]]:
    """All of it, under headings."""
    schema = recipe.schema
    text = {
        "Name of the data": [schema.name] * (kind in NAMES_THE_DATA),
        "Column names": [*schema.input_names, *schema.targets],
        "Classes": [str(label) for label in schema.classes],
        "Units": sorted({column.unit for column in schema.inputs} - {""}),
        **{f"Categories of {column.name}": list(column.codes) for column in recipe.columns},
    }
    return {heading: texts for heading, texts in text.items() if texts}


def privacy_notes(model: Model, kind: str) -> list[str]:
    """Nothing for built-in data, which is public, or for a history, which holds only figures."""
    if kind == "history" or model.project.data.source:
        return []
    recipe = Recipe(model)
    text = list(carried_text(recipe, kind).items())
    notes = ["The export holds no rows, and only this text from the data:"]
    notes += [f"{heading[:80]}: {listed(texts, SHOWN)}" for heading, texts in text[:SHOWN]]
    if len(text) > SHOWN:
        notes.append(f"The categories of {counted(len(text) - SHOWN, 'more column')}.")
    if max(len(text), *(len(texts) for _, texts in text)) > SHOWN:
        notes.append("The file itself lists the rest.")
    columns = zip(recipe.schema.inputs, recipe.columns)
    if left := sum(len(column.categories) - len(carried.codes) for column, carried in columns):
        notes.append(f"Rare categories are pooled, and their names left out: {left:,} in all.")
    if recipe.schema.has_categories and not model.project.data.pool_rare:
        notes.append("Rare categories are named too. Turn on Pool rare values to prevent that.")
    return notes
