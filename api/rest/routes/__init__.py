"""Routes only translate. Each `Routes` is listed in `api/app.py`."""
