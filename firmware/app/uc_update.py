"""The second half of an update, which the next start repeats if the power fails.

Flash fills and checks a folder of new files, and then renames it to READY. Until that rename the
old app is whole; after it, `finish` makes the new one whole.
"""

import os

READY = "uc_ready"


def finish() -> None:
    try:
        names = os.listdir(READY)
    except OSError:
        return
    for name in names:
        os.rename(READY + "/" + name, name)
    os.rmdir(READY)
