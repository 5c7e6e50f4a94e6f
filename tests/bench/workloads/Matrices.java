import java.util.Random;
import org.apache.commons.math3.linear.CholeskyDecomposition;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.QRDecomposition;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.SingularValueDecomposition;

/** Multiplies, inverts and decomposes dense matrices with Commons Math. */
final class Matrices implements Workload {
    private static final int SIZE = (int) Math.round(Math.cbrt(Workload.scaled(300 * 300 * 300)));

    private final RealMatrix a = random(1);
    private final RealMatrix b = random(2);

    @Override
    public long run() {
        RealMatrix corner = a.getSubMatrix(0, SIZE / 2, 0, SIZE / 2);
        double sum = a.multiply(b).getFrobeniusNorm()
            + new LUDecomposition(a).getSolver().getInverse().getTrace()
            + new QRDecomposition(a).getSolver().solve(b).getTrace()
            + new CholeskyDecomposition(a.transpose().multiply(a)).getL().getTrace()
            + new SingularValueDecomposition(corner).getConditionNumber();
        return Double.doubleToLongBits(sum);
    }

    private static RealMatrix random(int seed) {
        Random random = new Random(seed);
        double[][] cells = new double[SIZE][];
        for (int row = 0; row < SIZE; row++) {
            cells[row] = random.doubles(SIZE, -1, 1).toArray();
        }
        return MatrixUtils.createRealMatrix(cells);
    }
}
