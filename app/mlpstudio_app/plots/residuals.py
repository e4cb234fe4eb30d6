"""What a regression leaves unexplained."""

from mlpstudio.arrays import Array
from mlpstudio_app.plots.plot import padded
from mlpstudio_app.plots.scatter import ScatterPlot


class ResidualPlot(ScatterPlot):
    def __init__(self) -> None:
        super().__init__("Residuals")
        self.up.describe("actual − predicted")

    def show_residuals(self, predicted: Array, residuals: Array, target_name: str) -> None:
        self.across.describe(f"predicted {target_name}")
        across, reach = padded(predicted), max(map(abs, padded(residuals)))
        self.show_points(predicted, residuals, ranges=(across, (-reach, reach)))
        self.show_guide(across, (0, 0))
