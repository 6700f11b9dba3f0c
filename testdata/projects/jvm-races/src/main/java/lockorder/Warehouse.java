package lockorder;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** A stock of one article, which can be moved to another warehouse atomically. */
public final class Warehouse {
  private final Lock lock = new ReentrantLock();
  private final int id;
  private volatile int stock;

  public Warehouse(int id, int stock) {
    this.id = id;
    this.stock = stock;
  }

  public int id() {
    return id;
  }

  public int stock() {
    return stock;
  }

  /** Moves the units and returns true, or returns false if there are too few. */
  public boolean moveTo(Warehouse target, int units) throws InterruptedException {
    lock.lockInterruptibly(); // window
    try { // window
      target.lock.lockInterruptibly(); // window
      try {
        if (stock < units) {
          return false;
        }
        stock -= units;
        target.stock += units;
        return true;
      } finally {
        target.lock.unlock();
      }
    } finally {
      lock.unlock();
    }
  }
}
