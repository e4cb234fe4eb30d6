"""The main window: what joins the designer, the tabs and the transport."""
