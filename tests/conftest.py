def pytest_configure(config):
    # Many tests need some network's answers, and none that it has learned.
    config.addinivalue_line("filterwarnings", "ignore::mlpstudio.errors.UntrainedWarning")
