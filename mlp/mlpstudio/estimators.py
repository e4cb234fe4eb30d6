"""`Classifier` and `Regressor`: a `Model` behind scikit-learn's interface."""

from dataclasses import field, make_dataclass
from typing import Any, Self

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.design import KEYWORDS, designed
from mlpstudio.intake import dataset_of
from mlpstudio.model import Model
from mlpstudio.presets import starting_project
from mlpstudio.tables.frames import named_values

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        'mlpstudio.estimators needs scikit-learn 1.6 or later: pip install "mlp-studio[sklearn]".'
    ) from error

# Those that only generated data heeds are no parameters.
_PARAMETERS = [name for name in KEYWORDS if name not in ("rows", "noise", "classes")]

# scikit-learn finds an estimator's parameters in the signature of its constructor.
_Parameters: Any = make_dataclass(
    "_Parameters",
    [(name, Any, field(default=None)) for name in (*_PARAMETERS, "committee", "random_state")],
    repr=False,
    eq=False,
)


class _Estimator(_Parameters, BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _checked(self, x: Any, fitting: bool = False) -> Any:
        """An array of numbers or, if it has other columns, the data frame itself."""
        if fitting:
            self._worded = hasattr(x, "columns") and any(
                values.dtype.kind not in "fiub" for _, values in named_values(x)
            )
        else:
            check_is_fitted(self)
        if self._worded:
            return validate_data(self, x, reset=fitting, skip_check_array=True)
        return validate_data(
            self,
            x,
            reset=fitting,
            dtype=float,
            ensure_all_finite="allow-nan",
            ensure_min_samples=1 + fitting,
        )

    def _fit(self, x: Any, y: Array, classify: bool) -> Self:
        check_consistent_length(x, y)
        if self._worded:
            dataset, _ = dataset_of(x, y, classify=classify, keep="*")
        else:
            names = getattr(self, "feature_names_in_", [])
            dataset = Dataset.from_arrays(x, y, classify=classify, inputs=names)
        design = {name: value for name in _PARAMETERS if (value := getattr(self, name)) is not None}
        # scikit-learn expects `predict` to name the class that `predict_proba` puts first.
        design.setdefault("balanced", False)
        if isinstance(self.random_state, int | np.integer):
            design.setdefault("seed", self.random_state)
        elif self.random_state is not None:
            design.setdefault("seed", check_random_state(self.random_state).randint(2**31 - 1))
        project = designed(starting_project(dataset), design)
        picks = project.stopping.patience or project.stopping.keep_best
        if not picks and "validation_share" not in design:
            project = project.edit({"data.validation_share": 0})  # nothing would look at those rows
        self.model_ = Model(project, dataset, committee=self.committee)
        self.model_.train()
        return self

    def _targets(self, y: Any, dtype: Any) -> Array:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        targets: Array = check_array(y, ensure_2d=False, dtype=dtype, input_name="y")
        return targets


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """A multi-layer perceptron for classes. Its parameters are `Model`'s design keywords, and
    None leaves one at the starting value that suits the data. `model_` is the trained `Model`."""

    def fit(self, X: Any, y: Any) -> Self:
        x = self._checked(X, fitting=True)
        labels = column_or_1d(self._targets(y, None), warn=True)
        check_classification_targets(labels)
        self.classes_, indices = np.unique(labels, return_inverse=True)
        return self._fit(x, indices, classify=True)

    def predict_proba(self, X: Any) -> Array:
        x = self._checked(X)
        return self.model_.probabilities(x)

    def predict(self, X: Any) -> Array:
        x = self._checked(X)
        labels: Array = self.classes_[self.model_.predict(x)]
        return labels


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """A multi-layer perceptron for one or several numbers, with the parameters of `Classifier`."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        return self._fit(self._checked(X, fitting=True), self._targets(y, float), classify=False)

    def predict(self, X: Any) -> Array:
        x = self._checked(X)
        return self.model_.predict(x)
