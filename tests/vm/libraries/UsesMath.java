import java.util.Random;

import org.apache.commons.math3.fraction.BigFraction;
import org.apache.commons.math3.linear.BlockRealMatrix;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.SingularMatrixException;
import org.apache.commons.math3.linear.SingularValueDecomposition;
import org.apache.commons.math3.util.FastMath;

/** Multiplies and decomposes matrices. FastMath's tables make for very long initialisers. */
public final class UsesMath {
    private UsesMath() {
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        double[][] cells = new double[20][];
        for (int i = 0; i < cells.length; i++) {
            cells[i] = random.doubles(cells.length).toArray();
        }
        RealMatrix matrix = new BlockRealMatrix(cells).power(3);
        System.out.println(new LUDecomposition(matrix).getDeterminant());
        System.out.println(FastMath.sin(new SingularValueDecomposition(matrix).getNorm()));
        System.out.println(new BigFraction(2, 3).pow(20).add(1));
        try {
            MatrixUtils.inverse(matrix.scalarMultiply(0));
        } catch (SingularMatrixException e) {
            System.out.println("singular");
        }
    }
}
