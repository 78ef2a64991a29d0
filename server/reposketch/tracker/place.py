"""Where the records are. It stands apart so that the language server can look without loading the tracker."""

import os
from pathlib import Path

from platformdirs import user_data_path


def database_file() -> Path:
    folder = os.environ.get("REPOSKETCH_STUDY_FOLDER") or user_data_path("reposketch") / "study"
    return Path(folder, "records.sqlite3")
