"""What must be set as soon as Qt's application exists. The tests set up the same way."""

import gc

from PySide6.QtCore import QCoreApplication, QTimer

COLLECT_INTERVAL = 500  # ms


def collect_garbage_here(app: QCoreApplication) -> None:
    """Python collects cycles in whichever thread allocates, but Qt crashes if a widget dies outside its own."""

    def collect() -> None:
        due = [age for age, count in enumerate(gc.get_count()) if count > gc.get_threshold()[age]]
        if due:
            gc.collect(max(due))

    gc.disable()
    timer = QTimer(app, interval=COLLECT_INTERVAL)
    timer.timeout.connect(collect)
    timer.start()
