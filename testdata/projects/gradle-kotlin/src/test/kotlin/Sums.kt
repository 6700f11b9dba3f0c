package sums

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class SumTest {
    @Test
    fun `adds two numbers`() = assertEquals(2, 1 + 1)

    @Test
    fun `carries the one`() = assertEquals(20, 9 + 1)
}
