from mlpstudio_app.workspace import Workspace


class DataTab(Workspace):
    pass
