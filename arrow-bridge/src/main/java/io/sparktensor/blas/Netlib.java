package io.sparktensor.blas;

import io.sparktensor.core.DType;
import io.sparktensor.core.TensorException.Kind;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The BLAS and LAPACK 3.1 that Spark ships ({@code dev.ludovic.netlib}), on heap arrays. */
final class Netlib implements Library {
    private final Class<?> blasType = Class.forName("dev.ludovic.netlib.blas.BLAS");
    private final Class<?> lapackType = Class.forName("dev.ludovic.netlib.lapack.LAPACK");
    private final Object blas = blasType.getMethod("getInstance").invoke(null);
    private final Object lapack = lapackType.getMethod("getInstance").invoke(null);
    private final Map<String, Method> methods = new ConcurrentHashMap<>();

    Netlib() throws ReflectiveOperationException {}

    @Override
    public String description() {
        return "Spark's netlib (%s, %s)"
                .formatted(blas.getClass().getSimpleName(), lapack.getClass().getSimpleName());
    }

    @Override
    public Memory allocate(DType dtype, int count) {
        Buffer buffer =
                switch (dtype) {
                    case FLOAT32 -> FloatBuffer.allocate(count);
                    case FLOAT64 -> DoubleBuffer.allocate(count);
                    default -> IntBuffer.allocate(count);
                };
        return new Memory(buffer, () -> {});
    }

    @Override
    public double blas(String routine, Object... arguments) {
        return invoke(blasType, blas, routine, arguments);
    }

    @Override
    public int lapack(String routine, Object... arguments) {
        return (int) invoke(lapackType, lapack, routine, arguments);
    }

    @Override
    public void transpose(Matrix source, Matrix target) {
        for (int column = 0; column < source.columns(); column++) {
            Buffer from = source.columns(column, 1).values();
            source.workspace()
                    .blas("copy", source.rows(), from, 1, target.rows(column, 1).values(), target.leading());
        }
    }

    /** Arrays become an array and an offset. Output scalars, and the final {@code info}, are objects with one field. */
    private double invoke(Class<?> type, Object instance, String routine, Object[] arguments) {
        Method method = methods.computeIfAbsent(routine, unused -> withOffsets(type, routine));
        Class<?>[] types = method.getParameterTypes();
        Object[] passed = new Object[types.length];
        Map<Integer, Buffer> outputs = new HashMap<>();
        try {
            int next = 0;
            for (Object argument : arguments) {
                if (argument instanceof Buffer buffer && types[next].isArray()) {
                    passed[next++] = buffer.array();
                    passed[next++] = buffer.arrayOffset();
                } else if (argument instanceof Buffer buffer) {
                    outputs.put(next, buffer);
                    passed[next] =
                            holder(types[next], java.lang.reflect.Array.get(buffer.array(), buffer.arrayOffset()));
                    next++;
                } else {
                    passed[next] = scalar(types[next], argument);
                    next++;
                }
            }
            boolean hasInfo = next < types.length;
            if (hasInfo) {
                passed[next] = holder(types[next], 0);
            }
            Object result = method.invoke(instance, passed);
            for (Map.Entry<Integer, Buffer> output : outputs.entrySet()) {
                Buffer buffer = output.getValue();
                java.lang.reflect.Array.set(buffer.array(), buffer.arrayOffset(), held(passed[output.getKey()]));
            }
            return (hasInfo ? held(passed[next]) : result) instanceof Number number ? number.doubleValue() : 0;
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(routine + " failed", failure);
        }
    }

    private static Object scalar(Class<?> type, Object argument) {
        if (type == String.class) {
            return argument instanceof Flag flag ? String.valueOf(flag.letter) : argument.toString();
        }
        return type == float.class ? (Object) ((Double) argument).floatValue() : argument;
    }

    private static Object holder(Class<?> type, Object value) throws ReflectiveOperationException {
        return type.getConstructors()[0].newInstance(value);
    }

    private static Object held(Object holder) throws ReflectiveOperationException {
        Field value = holder.getClass().getField("val");
        return value.get(holder);
    }

    private static Method withOffsets(Class<?> type, String routine) {
        return Stream.of(type.getMethods())
                .filter(method -> method.getName().equals(routine))
                .max(Comparator.comparingInt(Method::getParameterCount))
                .orElseThrow(() -> Kind.UNSUPPORTED.error("%s needs OpenBLAS: Spark's netlib lacks it", routine));
    }
}
