from mlpstudio_app.workspace import Workspace


class PredictTab(Workspace):
    pass
