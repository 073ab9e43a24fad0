"""The detector app, and a library for your own loop:

def on_frame(boxes):  # [(x, y, w, h, score), ...], best first
    ...

ucapp.App().run(on_frame)
"""

import uc_update

# Before anything else is loaded, because an update that lost power may have replaced only a part.
uc_update.finish()

from uc_loop import App, main  # noqa: E402

__all__ = ["App", "main"]
