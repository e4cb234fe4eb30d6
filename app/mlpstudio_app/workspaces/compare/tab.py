from mlpstudio_app.workspace import Workspace


class CompareTab(Workspace):
    pass
