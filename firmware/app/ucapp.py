"""The detector app, and a library for your own loop: ucapp.App().run(on_frame)."""

from uc_heap import Tidy

with Tidy():
    import uc_update

    # Before the rest is loaded, because an update that lost power may have replaced only a part.
    uc_update.finish()

    from uc_loop import App, main

__all__ = ["App", "main"]
