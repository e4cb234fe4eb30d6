from mlpstudio_app.workspace import Workspace


class EvaluateTab(Workspace):
    pass
