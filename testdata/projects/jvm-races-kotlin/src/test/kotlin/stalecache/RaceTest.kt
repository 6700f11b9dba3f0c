package stalecache

import kotlin.concurrent.thread
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertFalse
import org.junit.jupiter.api.Test

class RaceTest {
    @Test
    fun race() {
        val settings = Settings(hashMapOf("locale" to "en", "theme" to "light"))
        val locale = settings.read("locale")

        val prefetch = thread(isDaemon = true) { settings.read("theme") }
        assertEquals("en", locale)
        settings.write("theme", "dark")
        prefetch.join(2_000)

        assertFalse(prefetch.isAlive, "the prefetch did not finish")
        assertEquals("dark", settings.read("theme"), "the theme after the write")
    }
}
