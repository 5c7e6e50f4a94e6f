// What scalac makes of locks, lazy values, matches, tail calls and non-local returns.
object InScala {
  private val lock = new Object
  private var sum = 0L

  sealed trait Tree { def size: Int = 1 }
  case class Leaf(value: Int) extends Tree
  case class Fork(left: Tree, right: Tree) extends Tree {
    override lazy val size: Int = left.size + right.size
  }

  private def build(n: Int): Tree = if (n < 2) Leaf(n) else Fork(build(n / 2), build(n - 3))

  private def total(tree: Tree): Int = tree match {
    case Leaf(value) if value > 0 => value
    case Fork(left, right) => total(left) + total(right)
    case _ => 0
  }

  private def locked(n: Int): Int = lock.synchronized {
    if (n == 1) return 1
    var i = 0
    while (i < 3) {
      this.synchronized { sum += 12 / (n - i - 5) }
      i += 1
    }
    n
  }

  private def lockedWithOperands(n: Int): Int = n + lock.synchronized { if (n > 3) n else -n }

  private def firstAbove(limit: Int): Int = {
    for (i <- 1 to 8) if (i * i > limit) return i
    0
  }

  @annotation.tailrec
  private def gcd(a: Int, b: Int): Int = if (b == 0) a else gcd(b, a % b)

  def main(args: Array[String]): Unit = {
    for (_ <- 1 to args(0).toInt; n <- 0 until 10) {
      val tree = build(n)
      sum += total(tree) + tree.size + firstAbove(9 * n) + gcd(84, n) + lockedWithOperands(n)
      sum += (try locked(n) catch { case _: ArithmeticException => -1 } finally sum += 1)
      sum += List(n, 2, 3).map(_ * 2).filter(_ > 4).sum
    }
    println(sum)
  }
}
