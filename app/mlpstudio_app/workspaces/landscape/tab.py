from mlpstudio_app.workspace import Workspace


class LandscapeTab(Workspace):
    pass
