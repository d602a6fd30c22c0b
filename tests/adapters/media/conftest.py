def pytest_configure(config):
    config.addinivalue_line("markers", "media: needs the `ocr` or `speech` extra, and runs its real model")
