package io.sparktensor.jobs.bench;

import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Tensor;
import io.sparktensor.spark.Cholesky;
import io.sparktensor.spark.DistributedTensor;
import io.sparktensor.spark.Linalg;
import io.sparktensor.spark.Lu;
import io.sparktensor.spark.Qr;
import io.sparktensor.spark.Svd;
import io.sparktensor.spark.SymmetricEigen;
import io.sparktensor.spark.Tensors;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.TriFunction;
import org.apache.spark.sql.SparkSession;

/** The workloads on {@link DistributedTensor}s. The errors are those of {@code peers.py}. */
final class TensorWorkloads implements Contender {
    private final String name;
    private final SparkSession spark;
    private final long[] blockSizes;
    private final List<DistributedTensor> inputs = new ArrayList<>();

    /** One run's cached outputs, how to free them, and how to judge them. */
    private record Result(Runnable release, DoubleSupplier error) {}

    TensorWorkloads(String name, SparkSession spark, long[] blockSizes) {
        this.name = name;
        this.spark = spark;
        this.blockSizes = blockSizes;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean runs(Problem problem) {
        return Workload.WITH_PYTORCH.contains(problem.workload()) || Workload.MOVEMENTS.contains(problem.workload());
    }

    @Override
    public Timing time(Problem problem, Stopwatch stopwatch) {
        try {
            return stopwatch.time(
                    work(problem),
                    result -> result.release().run(),
                    result -> result.error().getAsDouble());
        } finally {
            inputs.forEach(DistributedTensor::unpersist);
            inputs.clear();
        }
    }

    private Supplier<Result> work(Problem problem) {
        return switch (problem.workload()) {
            case QR_R -> on(normal(problem), TensorWorkloads::triangle);
            case QR -> on(normal(problem), TensorWorkloads::qr);
            case SVD, SVD_SQUARE -> on(normal(problem), TensorWorkloads::svd);
            case SYMEIG -> on(positiveDefinite(problem), TensorWorkloads::symeig);
            case CHOLESKY -> on(positiveDefinite(problem), TensorWorkloads::cholesky);
            case LU -> on(normal(problem), TensorWorkloads::lu);
            case LSTSQ ->
                on(
                        normal(problem),
                        normal(new Problem(problem.workload(), problem.rows(), 1, problem.dtype())),
                        TensorWorkloads::lstsq);
            case MATMUL -> on(normal(problem), normal(problem), TensorWorkloads::matmul);
            case GATHER -> on(uniform(problem), rowNumbers(problem.rows()), TensorWorkloads::gather);
            case ELEMENTWISE -> sum(problem, (a, b, c) -> Tensors.where(a.gt(b), a.add(b.mul(c)), c));
            case SPECIAL -> sum(problem, (a, b, c) -> a.lgamma().add(b.erfinv().mul(c)));
            case VAR, CUMSUM, MASKED_SELECT, SORT, TRANSPOSE, SHUFFLE ->
                on(uniform(problem), a -> movement(problem.workload(), a));
            case COLUMN, KNN, PCA_STAGE -> throw new IllegalArgumentException("another contender runs this workload");
        };
    }

    private static Supplier<Result> on(DistributedTensor a, Function<DistributedTensor, Result> work) {
        return () -> work.apply(a);
    }

    private static Supplier<Result> on(
            DistributedTensor a, DistributedTensor b, BiFunction<DistributedTensor, DistributedTensor, Result> work) {
        return () -> work.apply(a, b);
    }

    private static Result triangle(DistributedTensor a) {
        DistributedTensor r = Linalg.qr(a).r();
        return cached(() -> distance(applied(a, r.transpose(), r), applied(a, a.transpose(), a)), r);
    }

    private static Result qr(DistributedTensor a) {
        Qr qr = Linalg.qr(a);
        DistributedTensor q = qr.q();
        DistributedTensor r = qr.r();
        return cached(() -> productError(a, q, r), q, r);
    }

    private static Result svd(DistributedTensor a) {
        Svd svd = Linalg.svd(a);
        DistributedTensor u = svd.u();
        DistributedTensor s = svd.s();
        DistributedTensor v = svd.v();
        return cached(() -> productError(a, u, v.mul(s).transpose()), u, s, v);
    }

    private static Result symeig(DistributedTensor a) {
        SymmetricEigen eigen = Linalg.symeig(a);
        DistributedTensor w = eigen.values();
        DistributedTensor v = eigen.vectors();
        return cached(() -> productError(a, v, v.mul(w).transpose()), w, v);
    }

    private static Result lstsq(DistributedTensor a, DistributedTensor b) {
        DistributedTensor x = Linalg.lstsq(a, b).solution();
        DistributedTensor exact = a.to(DType.FLOAT64);
        return cached(
                () -> distance(
                        exact.transpose().matmul(exact.matmul(x.to(DType.FLOAT64))),
                        exact.transpose().matmul(b.to(DType.FLOAT64))),
                x);
    }

    /** The factor is computed and cached when the call returns, as is that of LU. */
    private static Result cholesky(DistributedTensor a) {
        Cholesky cholesky = Linalg.cholesky(a);
        return new Result(
                cholesky::unpersist,
                () -> productError(a, cholesky.l(), cholesky.l().transpose()));
    }

    private static Result lu(DistributedTensor a) {
        Lu lu = Linalg.lu(a);
        return new Result(
                lu::unpersist,
                () -> distance(applied(a, lu.l(), lu.u()), applied(a, a).indexSelect(0, lu.permutation())));
    }

    private static Result matmul(DistributedTensor a, DistributedTensor b) {
        DistributedTensor product = a.matmul(b);
        return cached(() -> productError(product, a, b), product);
    }

    private static Result gather(DistributedTensor a, DistributedTensor index) {
        DistributedTensor rows = a.indexSelect(0, index);
        return cached(
                () -> {
                    double[] sums = a.to(DType.FLOAT64).sum(1).collect().toDoubleArray();
                    double[] want = LongStream.of(index.collect().toLongArray())
                            .mapToDouble(row -> sums[(int) row])
                            .toArray();
                    return Errors.distance(rows.to(DType.FLOAT64).sum(1).collect(), Tensor.of(want));
                },
                rows);
    }

    private static Result movement(Workload workload, DistributedTensor a) {
        DistributedTensor moved = DataMovements.apply(workload, a);
        return cached(() -> DataMovements.error(workload, a.to(DType.FLOAT64), moved.to(DType.FLOAT64)), moved);
    }

    private Supplier<Result> sum(
            Problem problem,
            TriFunction<DistributedTensor, DistributedTensor, DistributedTensor, DistributedTensor> formula) {
        DistributedTensor a = uniform(problem);
        DistributedTensor b = uniform(problem);
        DistributedTensor c = uniform(problem);
        Supplier<Tensor> inFloat64 = () -> formula.apply(a.to(DType.FLOAT64), b.to(DType.FLOAT64), c.to(DType.FLOAT64))
                .sum()
                .collect();
        return () -> {
            Tensor total = formula.apply(a, b, c).sum().collect();
            return new Result(() -> {}, () -> Errors.distance(total, inFloat64.get()));
        };
    }

    private static Result cached(DoubleSupplier error, DistributedTensor... outputs) {
        Tensors.compute(outputs);
        return new Result(() -> Stream.of(outputs).forEach(DistributedTensor::unpersist), error);
    }

    private static double productError(DistributedTensor product, DistributedTensor left, DistributedTensor right) {
        return distance(applied(product, left, right), applied(product, product));
    }

    /** Returns the product of the factors with a few random vectors, as long as a row of {@code like}. */
    private static DistributedTensor applied(DistributedTensor like, DistributedTensor... factors) {
        DistributedTensor product =
                Tensors.randn(like.spark(), DType.FLOAT64, Shape.of(like.shape().size(1), Errors.PROBE_COLUMNS), 0);
        for (int i = factors.length - 1; i >= 0; i--) {
            product = factors[i].to(DType.FLOAT64).matmul(product);
        }
        return product;
    }

    private static double distance(DistributedTensor got, DistributedTensor want) {
        return got.dist(want, 2).div(want.norm()).collect().get().asDouble();
    }

    private DistributedTensor normal(Problem problem) {
        return input(Tensors.randn(spark, problem.dtype(), problem.shape(), seed()));
    }

    private DistributedTensor uniform(Problem problem) {
        return input(
                Tensors.rand(spark, problem.dtype(), problem.shape(), seed()).clamp(1e-6, 1 - 1e-6));
    }

    private DistributedTensor rowNumbers(long rows) {
        return input(Tensors.rand(spark, DType.FLOAT64, Shape.of(rows), seed())
                .mul(rows)
                .to(DType.INT64));
    }

    /** The eigenvalues of {@code G + G'} lie within 3 times the root of its side. */
    private DistributedTensor positiveDefinite(Problem problem) {
        DistributedTensor g = Tensors.randn(spark, problem.dtype(), problem.shape(), seed());
        long side = problem.rows();
        return input(g.add(g.transpose()).add(Tensors.eye(spark, problem.dtype(), side), 4 * Math.sqrt((double) side)));
    }

    private long seed() {
        return inputs.size() + 1L;
    }

    private DistributedTensor input(DistributedTensor values) {
        DistributedTensor cached = values.rechunk(blockSizes).compute();
        inputs.add(cached);
        return cached;
    }
}
