package earlyfuture;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** A price list that is reloaded in the background. */
public final class Catalog {
  private final Executor executor;
  private final Supplier<Map<String, Integer>> source;
  private volatile Map<String, Integer> prices = Map.of();

  public Catalog(Executor executor, Supplier<Map<String, Integer>> source) {
    this.executor = executor;
    this.source = source;
  }

  /** Returns the price in cents, or null for an unknown article. */
  public Integer price(String article) {
    return prices.get(article);
  }

  /** Reloads the list; the future has the number of articles now on sale. */
  public CompletableFuture<Integer> reload() {
    CompletableFuture<Integer> done = new CompletableFuture<>();
    executor.execute(() -> load(done));
    return done;
  }

  private void load(CompletableFuture<Integer> done) {
    try {
      Map<String, Integer> loaded = Map.copyOf(source.get());
      done.complete(loaded.size()); // window
      prices = loaded; // window
    } catch (RuntimeException e) {
      done.completeExceptionally(e);
    }
  }
}
