package io.sparktensor.cpu;

import io.sparktensor.core.DType;
import io.sparktensor.core.Scalar;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.program.Primitive;
import io.sparktensor.program.Program;
import io.sparktensor.program.Reduction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Turns a program into steps over tiles, and gives the tiles as few buffers as their lifetimes allow. */
final class TileCompiler {
    /** Their results can leave the range of a narrow integer. */
    private static final Set<Primitive> WRAPPING = EnumSet.of(
            Primitive.NEGATE,
            Primitive.ABS,
            Primitive.ADD,
            Primitive.SUBTRACT,
            Primitive.MULTIPLY,
            Primitive.DIVIDE,
            Primitive.FLOOR_DIVIDE,
            Primitive.POWER);

    private final List<Program.Instruction> instructions;
    private final VectorKernels vectors;
    private final List<Step> steps = new ArrayList<>();

    /** The lane in which each value is computed, and its tile in each lane that it is needed in. */
    private final Lane[] lanes;

    private final List<Map<Lane, Tile>> tiles = new ArrayList<>();

    private TileCompiler(Program program, VectorKernels vectors) {
        this.instructions = program.instructions();
        this.vectors = vectors;
        this.lanes = new Lane[instructions.size()];
    }

    /** Compiles a program to give its result in its own lane or, if {@code wide}, in its accumulator's. */
    static TileProgram compile(Program program, boolean wide, VectorKernels vectors) {
        TileCompiler compiler = new TileCompiler(program, vectors);
        int last = compiler.instructions.size() - 1;
        for (int value = 0; value <= last; value++) {
            compiler.define(value);
        }
        Tile result =
                compiler.tile(last, wide ? Lane.of(Reduction.accumulator(program.dtype())) : compiler.lanes[last]);
        compiler.assignBuffers(result);
        return new TileProgram(program, wide, compiler.steps, result);
    }

    private void define(int value) {
        Program.Instruction instruction = instructions.get(value);
        lanes[value] = Lane.of(instruction.dtype());
        tiles.add(new EnumMap<>(Lane.class));
        if (instruction instanceof Program.Apply apply) {
            Tile tile = apply.primitive() == Primitive.CAST ? cast(apply) : apply(apply);
            lanes[value] = tile.lane;
            tiles.get(value).put(tile.lane, tile);
        }
    }

    private Tile cast(Program.Apply cast) {
        int operand = cast.operands().get(0);
        if (cast.dtype() == DType.BOOL) {
            Lane lane = lanes[operand];
            return compute(Primitive.NOT_EQUAL, lane, List.of(tile(operand, lane), constant(Scalar.of(0), lane)));
        }
        return wrapped(tile(operand, Lane.of(cast.dtype())), cast.dtype());
    }

    private Tile apply(Program.Apply apply) {
        // Operands differ in their lanes only if they are bools, which stay where a comparison left them.
        List<Integer> operands = apply.operands();
        Lane lane = lanes[operands.get(apply.primitive() == Primitive.WHERE ? 1 : 0)];
        List<Tile> arguments = new ArrayList<>();
        for (int operand : operands) {
            arguments.add(tile(operand, lane));
        }
        Tile result = compute(apply.primitive(), lane, arguments);
        return WRAPPING.contains(apply.primitive()) ? wrapped(result, apply.dtype()) : result;
    }

    private Tile compute(Primitive primitive, Lane lane, List<Tile> operands) {
        Kernel scalar = ScalarKernels.primitive(primitive, lane);
        return emit(new Step.Compute(new Tile(lane), operands, scalar, vectors.primitive(primitive, lane)));
    }

    private Tile wrapped(Tile tile, DType dtype) {
        if (!dtype.isInteger() || dtype == DType.INT64) {
            return tile;
        }
        return emit(new Step.Compute(new Tile(Lane.LONG), List.of(tile), ScalarKernels.wrapping(dtype), null));
    }

    /** Returns a value in a lane. Inputs and constants go there directly, when they are first needed. */
    private Tile tile(int value, Lane lane) {
        Tile tile = tiles.get(value).get(lane);
        if (tile != null) {
            return tile;
        }
        Program.Instruction instruction = instructions.get(value);
        Lane home = lanes[value];
        if (instruction instanceof Program.Constant constant) {
            tile = constant(constant.value(), lane);
        } else if (instruction instanceof Program.Input input && (lane == home || input.dtype() != home.dtype())) {
            tile = emit(new Load(new Tile(lane), input));
        } else {
            List<Tile> source = List.of(tile(value, home));
            tile = emit(new Step.Compute(
                    new Tile(lane), source, ScalarKernels.conversion(home), vectors.conversion(home, lane)));
        }
        tiles.get(value).put(lane, tile);
        return tile;
    }

    /** A constant is a tile that is filled once, so that no kernel needs a second form for it. */
    private static Tile constant(Scalar value, Lane lane) {
        Tensor buffer = Tensor.zeros(lane.dtype(), Tile.CAPACITY);
        Storage.set(buffer, 0, value);
        Tile tile = new Tile(lane);
        tile.assign(Storage.array(buffer));
        tile.repeat(0, Tile.CAPACITY);
        return tile;
    }

    private Tile emit(Step step) {
        steps.add(step);
        return step.out;
    }

    private void assignBuffers(Tile result) {
        IdentityHashMap<Tile, Step> lastUse = new IdentityHashMap<>();
        for (Step step : steps) {
            step.operands.forEach(operand -> lastUse.replace(operand, step));
            lastUse.put(step.out, step);
        }
        lastUse.remove(result);
        Map<Lane, Deque<Object>> free = new EnumMap<>(Lane.class);
        for (Step step : steps) {
            Lane lane = step.out.lane;
            Object buffer =
                    free.computeIfAbsent(lane, unused -> new ArrayDeque<>()).poll();
            step.out.assign(buffer != null ? buffer : Storage.newArray(lane.dtype(), Tile.CAPACITY));
            for (Tile operand : step.operands) {
                if (lastUse.remove(operand, step)) {
                    Objects.requireNonNull(free.get(operand.lane)).push(operand.buffer());
                }
            }
        }
    }
}
