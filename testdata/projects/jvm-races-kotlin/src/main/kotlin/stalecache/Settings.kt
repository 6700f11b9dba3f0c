package stalecache

import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.locks.ReentrantLock
import kotlin.concurrent.withLock

/** Settings kept in a store that is not thread-safe, behind a read-through cache. */
class Settings(private val store: MutableMap<String, String>) {
    private val storeLock = ReentrantLock()
    private val cache = ConcurrentHashMap<String, String>()

    /** Counts the changes, so that a view can tell whether it is out of date. */
    @Volatile
    var revision = 0
        private set

    fun read(key: String): String? = cache[key] ?: load(key)

    fun write(key: String, value: String) {
        storeLock.withLock {
            store[key] = value
            cache.remove(key)
            revision += 1
        }
    }

    private fun load(key: String): String? {
        val value = storeLock.withLock { store[key] } // window
        return value?.also { cache[key] = it } // window
    }
}
