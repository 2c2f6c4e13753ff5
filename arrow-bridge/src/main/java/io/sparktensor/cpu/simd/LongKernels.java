package io.sparktensor.cpu.simd;

import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.EQ;
import static jdk.incubator.vector.VectorOperators.LE;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LT;
import static jdk.incubator.vector.VectorOperators.NE;

import io.sparktensor.cpu.Kernel;
import io.sparktensor.cpu.Tile;
import io.sparktensor.program.Primitive;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/** The primitives on longs that are one vector instruction, or nearly. */
final class LongKernels {
    static final VectorSpecies<Long> SPECIES = VectorSpecies.of(long.class, SimdKernels.SHAPE);
    static final int LANES = SPECIES.length();

    private LongKernels() {}

    static @Nullable Kernel of(Primitive primitive) {
        return switch (primitive) {
            case NEGATE -> LongKernels::negate;
            case ABS -> LongKernels::abs;
            case ADD -> LongKernels::add;
            case SUBTRACT -> LongKernels::subtract;
            case MULTIPLY -> LongKernels::multiply;
            case BITWISE_AND -> LongKernels::and;
            case MAXIMUM -> LongKernels::maximum;
            case MINIMUM -> LongKernels::minimum;
            case EQUAL -> LongKernels::equal;
            case NOT_EQUAL -> LongKernels::notEqual;
            case LESS -> LongKernels::less;
            case LESS_EQUAL -> LongKernels::lessEqual;
            case WHERE -> LongKernels::where;
            default -> null;
        };
    }

    static Kernel wrapping(int unusedBits, long mask) {
        return (out, a, b, c, count) -> {
            for (int i = 0; i < count; i += LANES) {
                load(a, i)
                        .lanewise(LSHL, unusedBits)
                        .lanewise(ASHR, unusedBits)
                        .and(mask)
                        .intoArray(out.longs, out.offset + i);
            }
        };
    }

    private static LongVector load(Tile tile, int position) {
        return LongVector.fromArray(SPECIES, tile.longs, tile.offset + position);
    }

    private static void negate(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).neg().intoArray(out.longs, out.offset + i);
        }
    }

    private static void abs(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            // Only AVX-512 has an instruction for it, and elsewhere the Vector API's own would allocate.
            LongVector x = load(a, i);
            x.max(x.neg()).intoArray(out.longs, out.offset + i);
        }
    }

    private static void add(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).add(load(b, i)).intoArray(out.longs, out.offset + i);
        }
    }

    private static void subtract(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).sub(load(b, i)).intoArray(out.longs, out.offset + i);
        }
    }

    private static void multiply(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).mul(load(b, i)).intoArray(out.longs, out.offset + i);
        }
    }

    private static void and(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).and(load(b, i)).intoArray(out.longs, out.offset + i);
        }
    }

    private static void maximum(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).max(load(b, i)).intoArray(out.longs, out.offset + i);
        }
    }

    private static void minimum(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).min(load(b, i)).intoArray(out.longs, out.offset + i);
        }
    }

    private static void equal(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            LongVector.zero(SPECIES)
                    .blend(1, load(a, i).compare(EQ, load(b, i)))
                    .intoArray(out.longs, out.offset + i);
        }
    }

    private static void notEqual(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            LongVector.zero(SPECIES)
                    .blend(1, load(a, i).compare(NE, load(b, i)))
                    .intoArray(out.longs, out.offset + i);
        }
    }

    private static void less(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            LongVector.zero(SPECIES)
                    .blend(1, load(a, i).compare(LT, load(b, i)))
                    .intoArray(out.longs, out.offset + i);
        }
    }

    private static void lessEqual(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            LongVector.zero(SPECIES)
                    .blend(1, load(a, i).compare(LE, load(b, i)))
                    .intoArray(out.longs, out.offset + i);
        }
    }

    private static void where(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(b, i)
                    .blend(load(c, i), load(a, i).compare(EQ, LongVector.zero(SPECIES)))
                    .intoArray(out.longs, out.offset + i);
        }
    }
}
