from mlpstudio_app.workspace import Workspace


class BackpropTab(Workspace):
    pass
