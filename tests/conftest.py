import gc

from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.postgres", "tests.support.fixtures"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    # All that was imported lives to the end, so the collector need not walk it again and again.
    gc.freeze()
