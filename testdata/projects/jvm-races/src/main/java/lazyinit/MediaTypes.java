package lazyinit;

import java.util.HashMap;
import java.util.Map;

/** Maps file names to media types, from a table that is built on first use. */
public final class MediaTypes {
  private static final String UNKNOWN = "application/octet-stream";

  private final Map<String, String> overrides;
  private volatile Map<String, String> table;

  public MediaTypes(Map<String, String> overrides) {
    this.overrides = Map.copyOf(overrides);
  }

  public String of(String file) {
    int dot = file.lastIndexOf('.');
    if (dot < 0) {
      return UNKNOWN;
    }
    return table().getOrDefault(file.substring(dot + 1), UNKNOWN);
  }

  private Map<String, String> table() {
    if (table == null) {
      synchronized (this) {
        if (table == null) {
          Map<String, String> types = new HashMap<>();
          types.put("html", "text/html");
          types.put("js", "application/javascript");
          types.put("png", "image/png");
          table = types; // window
          types.putAll(overrides); // window
        }
      }
    }
    return table;
  }
}
