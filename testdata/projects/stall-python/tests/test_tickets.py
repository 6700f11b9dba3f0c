"""The race: a seat is checked, the sale is logged, and only then is the seat taken."""

import threading
import time


class BoxOffice:
    def __init__(self, seats, log):
        self.seats, self.log = seats, log
        self.sold = []

    def sell(self, buyer):
        if len(self.sold) < self.seats:
            print("selling to", buyer, file=self.log, flush=True)
            self.sold.append(buyer)


def test_the_last_seat_is_sold_once(tmp_path):
    with open(tmp_path / "sales", "w") as log:
        office = BoxOffice(1, log)

        def buy(buyer, latency):
            time.sleep(latency)
            office.sell(buyer)

        buyers = [threading.Thread(target=buy, args=args) for args in (("near", 0.001), ("far", 0.012))]
        for buyer in buyers:
            buyer.start()
        for buyer in buyers:
            buyer.join()
    assert len(office.sold) == 1
