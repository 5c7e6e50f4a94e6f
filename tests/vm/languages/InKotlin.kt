// What kotlinc makes of locks, inlined lambdas, try as an expression and coroutines.
object InKotlin {
    private val lock = Any()
    private var sum = 0L

    data class Item(val name: String, val weight: Int = 1)

    private fun locked(n: Int): Int = synchronized(lock) {
        if (n == 1) return 1
        for (i in 0 until 3) {
            synchronized(this) { sum += 12 / (n - i - 5) }
        }
        n
    }

    private fun lockedInLoop(n: Int) {
        for (i in 0..n) {
            sum += synchronized(lock) { if (i % 2 == 0) i else -1 }
        }
    }

    private fun guarded(n: Int): Item =
        Item(try { "n" + locked(n) } catch (e: ArithmeticException) { "none" } finally { sum++ })

    private fun describe(value: Any?): Int = when (value) {
        null -> 0
        is Item -> value.copy(weight = 2).weight
        in 1..3 -> 1
        else -> value.toString().length
    }

    private fun squares(n: Int) = sequence {
        for (i in 1..n) yield(i * i)
    }

    @JvmStatic
    fun main(args: Array<String>) {
        repeat(args[0].toInt()) {
            for (n in 0 until 10) {
                lockedInLoop(n)
                sum += listOf(guarded(n), n, null).map { describe(it) }.sum()
                sum += squares(n).filter { it % 2 == 1 }.sum()
            }
        }
        println(sum)
    }
}
