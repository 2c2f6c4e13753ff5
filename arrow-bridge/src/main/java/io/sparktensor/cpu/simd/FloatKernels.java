package io.sparktensor.cpu.simd;

import static jdk.incubator.vector.VectorOperators.EQ;
import static jdk.incubator.vector.VectorOperators.LE;
import static jdk.incubator.vector.VectorOperators.LT;
import static jdk.incubator.vector.VectorOperators.NE;

import io.sparktensor.cpu.Kernel;
import io.sparktensor.cpu.Tile;
import io.sparktensor.program.Primitive;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;
import org.jspecify.annotations.Nullable;

/** The primitives on floats that are one vector instruction, or nearly. */
final class FloatKernels {
    static final VectorSpecies<Float> SPECIES = VectorSpecies.of(float.class, SimdKernels.SHAPE);
    static final int LANES = SPECIES.length();

    private FloatKernels() {}

    static @Nullable Kernel of(Primitive primitive) {
        return switch (primitive) {
            case NEGATE -> FloatKernels::negate;
            case ABS -> FloatKernels::abs;
            case SQRT -> FloatKernels::sqrt;
            case ADD -> FloatKernels::add;
            case SUBTRACT -> FloatKernels::subtract;
            case MULTIPLY -> FloatKernels::multiply;
            case DIVIDE -> FloatKernels::divide;
            case MAXIMUM -> FloatKernels::maximum;
            case MINIMUM -> FloatKernels::minimum;
            case EQUAL -> FloatKernels::equal;
            case NOT_EQUAL -> FloatKernels::notEqual;
            case LESS -> FloatKernels::less;
            case LESS_EQUAL -> FloatKernels::lessEqual;
            case WHERE -> FloatKernels::where;
            default -> null;
        };
    }

    static FloatVector load(Tile tile, int position) {
        return FloatVector.fromArray(SPECIES, tile.floats, tile.offset + position);
    }

    private static void negate(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).neg().intoArray(out.floats, out.offset + i);
        }
    }

    private static void abs(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).abs().intoArray(out.floats, out.offset + i);
        }
    }

    private static void sqrt(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).sqrt().intoArray(out.floats, out.offset + i);
        }
    }

    private static void add(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).add(load(b, i)).intoArray(out.floats, out.offset + i);
        }
    }

    private static void subtract(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).sub(load(b, i)).intoArray(out.floats, out.offset + i);
        }
    }

    private static void multiply(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).mul(load(b, i)).intoArray(out.floats, out.offset + i);
        }
    }

    private static void divide(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).div(load(b, i)).intoArray(out.floats, out.offset + i);
        }
    }

    private static void maximum(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).max(load(b, i)).intoArray(out.floats, out.offset + i);
        }
    }

    private static void minimum(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(a, i).min(load(b, i)).intoArray(out.floats, out.offset + i);
        }
    }

    private static void equal(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            FloatVector.zero(SPECIES)
                    .blend(1, load(a, i).compare(EQ, load(b, i)))
                    .intoArray(out.floats, out.offset + i);
        }
    }

    private static void notEqual(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            FloatVector.zero(SPECIES)
                    .blend(1, load(a, i).compare(NE, load(b, i)))
                    .intoArray(out.floats, out.offset + i);
        }
    }

    private static void less(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            FloatVector.zero(SPECIES)
                    .blend(1, load(a, i).compare(LT, load(b, i)))
                    .intoArray(out.floats, out.offset + i);
        }
    }

    private static void lessEqual(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            FloatVector.zero(SPECIES)
                    .blend(1, load(a, i).compare(LE, load(b, i)))
                    .intoArray(out.floats, out.offset + i);
        }
    }

    private static void where(Tile out, Tile a, Tile b, Tile c, int count) {
        for (int i = 0; i < count; i += LANES) {
            load(b, i)
                    .blend(load(c, i), load(a, i).compare(EQ, FloatVector.zero(SPECIES)))
                    .intoArray(out.floats, out.offset + i);
        }
    }
}
