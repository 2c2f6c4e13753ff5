package io.sparktensor.spark.catalyst.replay;

import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.Views;
import io.sparktensor.local.LocalEngine;
import io.sparktensor.program.Backend;
import io.sparktensor.program.Engine;
import io.sparktensor.program.Fusion;
import io.sparktensor.program.MatrixKernel;
import io.sparktensor.program.Node;
import io.sparktensor.program.Program;
import io.sparktensor.program.Reduction;
import io.sparktensor.program.Source;
import io.sparktensor.spark.catalyst.encoding.ValueLimit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The local engine on the CPU, with each step written to a tape. It refuses an operand or a result past the {@link
 * ValueLimit} before allocating it.
 */
public final class Recorder implements Engine {
    private static final LocalEngine LOCAL = LocalEngine.cpu();
    private static final Backend BACKEND = LOCAL.backend();

    private final Tape tape;
    private final Map<Program, Program> programs;

    /** Equal programs are taken from a map that recordings share, because the back end knows them by identity. */
    public Recorder(Tape tape, Map<Program, Program> programs) {
        this.tape = tape;
        this.programs = programs;
    }

    /** Computes a value, and returns its register. */
    public int compute(Node value) {
        Shape shape = ValueLimit.require(value.shape());
        Source source = value.source();
        if (source != null) {
            int register = tape.register(source);
            return source.shape().equals(shape)
                    ? register
                    : tape.run(inputs -> List.of(Views.expand(inputs.get(0), shape)), register);
        }
        if (value.constantValue() != null) {
            return tape.constant(LOCAL.fetch(value));
        }
        Fusion fusion = Fusion.of(value);
        Program program = shared(fusion);
        return tape.run(inputs -> List.of(BACKEND.evaluate(program, inputs, shape)), registers(fusion));
    }

    /** Returns a value in the layout that it has when read from a column. */
    public Node dense(Node value) {
        return view(value, Storage::dense);
    }

    @Override
    public Tensor fetch(Node value) {
        return tape.guardValues(compute(value));
    }

    @Override
    public Node materialize(Node value) {
        return tape.node(compute(value));
    }

    @Override
    public Node reduce(Reduction reduction, Node value, int... axes) {
        Shape shape = ValueLimit.require(value.shape());
        Fusion fusion = Fusion.of(value);
        Program program = shared(fusion);
        return tape.node(tape.run(
                inputs -> List.of(BACKEND.reduce(program, inputs, shape, reduction, axes)), registers(fusion)));
    }

    @Override
    public Node permute(Node value, int... order) {
        return view(value, tensor -> Views.permute(tensor, order));
    }

    @Override
    public Node reshape(Node value, Shape shape) {
        ValueLimit.require(shape);
        return view(value, tensor -> Views.reshape(tensor, shape));
    }

    @Override
    public Node slice(Node value, int axis, long start, long length, long step) {
        return view(value, tensor -> Views.slice(tensor, axis, start, length, step));
    }

    @Override
    public Node concatenate(List<Node> values, int axis) {
        long size = values.stream().mapToLong(value -> value.shape().size(axis)).sum();
        ValueLimit.require(values.get(0).shape().with(axis, size));
        return one(values, nodes -> LOCAL.concatenate(nodes, axis));
    }

    @Override
    public Node gather(String operator, Node source, int axis, Node index) {
        return one(List.of(source, index), nodes -> LOCAL.gather(operator, nodes.get(0), axis, nodes.get(1)));
    }

    @Override
    public Node indexSelect(String operator, Node source, int axis, Node index) {
        ValueLimit.require(source.shape().with(axis, index.shape().count()));
        return one(List.of(source, index), nodes -> LOCAL.indexSelect(operator, nodes.get(0), axis, nodes.get(1)));
    }

    @Override
    public Node scatterSum(String operator, Node values, int axis, Node index, long size) {
        ValueLimit.require(values.shape().with(axis, size));
        return one(
                List.of(values.to(Reduction.accumulator(values.dtype())), index),
                nodes -> LOCAL.scatterSum(operator, nodes.get(0), axis, nodes.get(1), size));
    }

    @Override
    public Node compact(Node values, Node mask) {
        Node kept = one(List.of(values, mask), nodes -> LOCAL.compact(nodes.get(0), nodes.get(1)));
        tape.guardShape(compute(kept));
        return kept;
    }

    @Override
    public Node cumulativeSum(Node value, int axis) {
        return one(List.of(value), nodes -> LOCAL.cumulativeSum(nodes.get(0), axis));
    }

    @Override
    public Sorted sort(Node value, int axis, boolean descending, long limit) {
        int first = several(List.of(value), nodes -> {
            Sorted sorted = LOCAL.sort(nodes.get(0), axis, descending, limit);
            return List.of(sorted.values(), sorted.indices());
        });
        return new Sorted(tape.node(first), tape.node(first + 1));
    }

    @Override
    public Node countAtMost(Node edges, Node values) {
        return one(List.of(edges, values), nodes -> LOCAL.countAtMost(nodes.get(0), nodes.get(1)));
    }

    @Override
    public Node matmul(Node left, Node right) {
        int matrixAxis = left.rank() - 2;
        Shape batch = left.shape().range(0, matrixAxis).broadcast(right.shape().range(0, matrixAxis));
        ValueLimit.require(batch.append(left.shape().size(-2), right.shape().size(-1)));
        return one(List.of(left, right), nodes -> LOCAL.matmul(nodes.get(0), nodes.get(1)));
    }

    @Override
    public List<Node> perMatrix(MatrixKernel kernel, Shape batch, List<Node> operands) {
        List<MatrixKernel.Output> outputs = kernel.outputs();
        outputs.forEach(output -> ValueLimit.require(batch.append(output.shape().toArray())));
        int first = several(operands, nodes -> LOCAL.perMatrix(kernel, batch, nodes));
        return IntStream.range(first, first + outputs.size())
                .mapToObj(tape::node)
                .toList();
    }

    private Node view(Node value, UnaryOperator<Tensor> arrangement) {
        return tape.node(tape.run(inputs -> List.of(arrangement.apply(inputs.get(0))), compute(value)));
    }

    private Node one(List<Node> operands, Function<List<Node>, Node> step) {
        return tape.node(several(operands, nodes -> List.of(step.apply(nodes))));
    }

    private int several(List<Node> operands, Function<List<Node>, List<Node>> step) {
        operands.forEach(operand -> ValueLimit.require(operand.shape()));
        return tape.run(
                inputs -> each(step.apply(each(inputs, Node::of)), LOCAL::fetch),
                operands.stream().mapToInt(this::compute).toArray());
    }

    /** Runs for every row, where a stream would cost as much as the step. */
    private static <A, B> List<B> each(List<A> items, Function<A, B> function) {
        List<B> results = new ArrayList<>(items.size());
        for (A item : items) {
            results.add(function.apply(item));
        }
        return results;
    }

    private Program shared(Fusion fusion) {
        return programs.computeIfAbsent(fusion.program(), Function.identity());
    }

    private int[] registers(Fusion fusion) {
        return fusion.sources().stream().mapToInt(tape::register).toArray();
    }
}
