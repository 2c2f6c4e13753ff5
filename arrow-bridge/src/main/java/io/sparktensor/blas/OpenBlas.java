package io.sparktensor.blas;

import io.sparktensor.core.DType;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.bytedeco.openblas.global.openblas_full;
import org.jspecify.annotations.Nullable;

/** OpenBLAS through its CBLAS and LAPACKE bindings, on direct buffers: the heap-array overloads copy on each call. */
final class OpenBlas implements Library {
    private static final int COLUMN_MAJOR = 102;

    /** OpenBLAS ends the process when its table of buffers runs out. */
    private static final int MOST_CALLERS = 64;

    private static final Set<String> VECTOR_ROUTINES = Set.of("asum", "axpy", "copy", "dot", "nrm2", "scal", "swap");
    private static final Set<String> FUNCTIONS = Set.of("asum", "dot", "nrm2");

    private final Semaphore callers = new Semaphore(MOST_CALLERS);
    private final Map<String, MethodHandle> bindings = new ConcurrentHashMap<>();

    OpenBlas() {
        // Tasks supply the parallelism; and threaded getrf overflows a Java thread's stack, which kills the JVM.
        openblas_full.openblas_set_num_threads(1);
    }

    @Override
    public String description() {
        return "%s, kernel %s, %d thread"
                .formatted(
                        openblas_full.openblas_get_config().getString().replaceFirst("^(\\S+ \\S+).*", "$1"),
                        openblas_full.openblas_get_corename().getString(),
                        openblas_full.openblas_get_num_threads());
    }

    @Override
    public Memory allocate(DType dtype, int count) {
        Scratch slab = Scratch.take(count * dtype.byteSize());
        ByteBuffer bytes = slab.bytes();
        Buffer buffer =
                switch (dtype) {
                    case FLOAT32 -> bytes.asFloatBuffer();
                    case FLOAT64 -> bytes.asDoubleBuffer();
                    default -> bytes.asIntBuffer();
                };
        return new Memory(buffer.slice(0, count), slab::giveBack);
    }

    @Override
    public double blas(String routine, Object... arguments) {
        String family = routine.substring(1);
        boolean single = routine.charAt(0) == 's';
        Class<?> result = FUNCTIONS.contains(family) ? (single ? float.class : double.class) : void.class;
        Object value =
                invoke("cblas_" + routine, result, convert(single, !VECTOR_ROUTINES.contains(family), arguments));
        return value instanceof Number number ? number.doubleValue() : 0;
    }

    @Override
    public int lapack(String routine, Object... arguments) {
        Object[] converted = convert(routine.charAt(0) == 's', !routine.endsWith("larfg"), arguments);
        return (Integer) Objects.requireNonNull(invoke("LAPACKE_" + routine + "_work", int.class, converted));
    }

    @Override
    public void transpose(Matrix source, Matrix target) {
        source.workspace().blas("omatcopy", Flag.TRANSPOSED, source.rows(), source.columns(), 1.0, source, target);
    }

    private static Object[] convert(boolean single, boolean withLayout, Object[] arguments) {
        Object[] converted = new Object[arguments.length + (withLayout ? 1 : 0)];
        converted[0] = COLUMN_MAJOR;
        int next = withLayout ? 1 : 0;
        for (Object argument : arguments) {
            if (argument instanceof Flag flag) {
                converted[next++] = flag.code;
            } else if (argument instanceof Character letter) {
                converted[next++] = (byte) letter.charValue();
            } else if (single && argument instanceof Double scalar) {
                converted[next++] = scalar.floatValue();
            } else {
                converted[next++] = argument;
            }
        }
        return converted;
    }

    private @Nullable Object invoke(String name, Class<?> result, Object[] arguments) {
        MethodHandle binding = bindings.computeIfAbsent(name, unused -> bind(name, result, arguments));
        callers.acquireUninterruptibly();
        try {
            return (Object) binding.invokeExact(arguments);
        } catch (RuntimeException | Error failure) {
            throw failure;
        } catch (Throwable checked) {
            throw new IllegalStateException(name + " failed", checked);
        } finally {
            callers.release();
        }
    }

    private static MethodHandle bind(String name, Class<?> result, Object[] arguments) {
        Class<?>[] types = Stream.of(arguments).map(OpenBlas::typeOf).toArray(Class<?>[]::new);
        MethodType type = MethodType.methodType(result, types).unwrap();
        try {
            return MethodHandles.publicLookup()
                    .findStatic(openblas_full.class, name, type)
                    .asSpreader(Object[].class, arguments.length)
                    .asType(MethodType.methodType(Object.class, Object[].class));
        } catch (ReflectiveOperationException absent) {
            throw new IllegalArgumentException("OpenBLAS has no " + name + type, absent);
        }
    }

    private static Class<?> typeOf(Object argument) {
        return Stream.<Class<?>>of(DoubleBuffer.class, FloatBuffer.class, IntBuffer.class)
                .filter(type -> type.isInstance(argument))
                .findFirst()
                .orElse(argument.getClass());
    }
}
