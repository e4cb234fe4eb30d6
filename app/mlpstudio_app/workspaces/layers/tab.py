from mlpstudio_app.workspace import Workspace


class LayersTab(Workspace):
    pass
