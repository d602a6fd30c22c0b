import gc

from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.support.postgres", "tests.support.blank", "tests.support.fixtures"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# By default the collector starts after every 700 new objects, and takes a tenth of the run.
gc.set_threshold(50_000)


def pytest_collection_finish():
    # All that was imported lives to the end, so the collector need not walk it again and again.
    gc.freeze()
