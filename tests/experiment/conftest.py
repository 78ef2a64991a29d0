from tuning.conftest import base, one_thread  # noqa: F401
