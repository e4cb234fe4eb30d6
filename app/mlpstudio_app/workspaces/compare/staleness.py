"""Whether results still speak of the design and data that are open."""

from mlpstudio.comparison import Comparison
from mlpstudio.comparison.differences import differences
from mlpstudio.data.dataset import same_rows
from mlpstudio.model import Model


def staleness(comparison: Comparison, model: Model) -> str:
    """A warning. There is none for another seed, or for one of the variants taken into use."""
    dataset, plan = comparison.rows.dataset, comparison.plan
    if not same_rows(dataset, model.dataset):
        return f"These results are for earlier data ({dataset.schema.name}), not the rows now open."
    network = model.project.network.model_copy(update={"seed": plan.project.network.seed})
    project = model.project.model_copy(update={"network": network})
    if project == plan.project or project in map(comparison.project, range(len(plan.variants))):
        return ""
    rows = differences([plan.project, project])[:3]
    changes = "; ".join(f"{name} was {old}, now {new}" for name, (old, new) in rows)
    return "These results are for an earlier design" + f": {changes}" * bool(changes) + "."
