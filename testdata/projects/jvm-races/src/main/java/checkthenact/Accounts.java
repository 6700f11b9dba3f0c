package checkthenact;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Knows which user each token belongs to. */
public final class Accounts {
  private static final String SCHEME = "Bearer ";

  private final Map<String, String> users = new ConcurrentHashMap<>();

  public void signIn(String token, String user) {
    users.put(token, user);
  }

  public void signOut(String token) {
    users.remove(token);
  }

  public int signedIn() {
    return users.size();
  }

  /** Returns the user that an Authorization header names, or "guest"; never null. */
  public String user(String header) {
    if (header == null || !header.startsWith(SCHEME)) {
      return "guest";
    }
    String token = header.substring(SCHEME.length()).strip();
    if (users.containsKey(token)) { // window
      return users.get(token); // window
    }
    return "guest";
  }
}
