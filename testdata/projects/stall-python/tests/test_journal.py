"""The race: the event is set before the file is flushed."""

import threading
import time


class Journal:
    def __init__(self, path):
        self.path = path
        self.saved = threading.Event()

    def save(self, entries):
        threading.Thread(target=self._write, args=(entries,)).start()

    def _write(self, entries):
        with open(self.path, "w") as file:
            file.writelines(entry + "\n" for entry in entries)
            self.saved.set()


def test_saved_entries_can_be_read(tmp_path):
    entries = ["entry %d" % n for n in range(100)]
    journal = Journal(tmp_path / "journal")
    journal.save(entries)
    while not journal.saved.is_set():
        time.sleep(0.005)
    assert len(journal.path.read_text().splitlines()) == len(entries)
