package io.sparktensor.spark.catalyst.function;

import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.Views;
import io.sparktensor.local.LocalEngine;
import io.sparktensor.program.Backend;
import io.sparktensor.spark.catalyst.replay.Stacks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a formula once for all rows of a batch that have the same shapes and options. A row that is faulty, or on whose
 * values the lowering depends, is computed alone when its result is asked for, and so fails or gives null as it would
 * outside a batch. For one thread.
 */
public final class FormulaBatch {
    /** A row's values, and its place in a group; it has no group if it gives null or an error. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Member(
            @Nullable Object[] values, @Nullable Group group, int index, boolean isNull) {}

    private final Formula formula;
    private final FormulaBody body;
    private final Evaluator alone;
    private final List<Member> members = new ArrayList<>();
    private final IdentityHashMap<FormulaBody.Plan, Group> groups = new IdentityHashMap<>();
    private long elements;
    private long constantElements;
    private int rowsAlone;

    public FormulaBatch(Formula formula, boolean[] constant, Backend backend) {
        this.formula = formula;
        body = new FormulaBody(formula, constant, new LocalEngine(backend));
        alone = new Evaluator(body, formula.lenient(), constant);
    }

    /** Adds a row, whose values must stay as they are until {@link #clear}. */
    public void add(@Nullable Object[] values) {
        try {
            if (!body.moveTo(values)) {
                members.add(new Member(values, null, 0, true));
                return;
            }
            FormulaBody.Plan plan = body.plan();
            Group group = groups.computeIfAbsent(plan, unused -> new Group(plan, body.inputs()));
            members.add(new Member(values, group, group.add(body.inputs()), false));
            elements += plan.recording().size().perRow();
            constantElements =
                    Math.max(constantElements, plan.recording().size().constants());
        } catch (TensorException raisedAgainInItsTurn) {
            members.add(new Member(values, null, 0, false));
        }
    }

    /** Returns how many elements the steps read and write for the rows so far. */
    public long elements() {
        return elements;
    }

    /** Returns how many elements of constants they read, however many rows there are. */
    public long constantElements() {
        return constantElements;
    }

    /** Returns the SQL value for a row. No row may be added after the first call. */
    public @Nullable Object result(int row) {
        Member member = members.get(row);
        if (member.isNull()) {
            return null;
        }
        Group group = member.group();
        Tensor[] stacks = group == null ? null : group.registers();
        if (group != null && stacks != null) {
            return formula.root().write(group.plan.outputs(), register -> Stacks.row(stacks[register], member.index()));
        }
        rowsAlone++;
        System.arraycopy(member.values(), 0, alone.values, 0, alone.values.length);
        return alone.evaluate();
    }

    /** Returns how many of the results so far were computed for their row alone. */
    public int rowsAlone() {
        return rowsAlone;
    }

    public void clear() {
        members.clear();
        groups.clear();
        elements = 0;
        rowsAlone = 0;
    }

    /** The rows that share a plan, with each input stacked in an array that grows. */
    private static final class Group {
        final FormulaBody.Plan plan;
        private final Tensor[] stacks;
        private int rows;
        private int capacity = 1;
        private boolean ran;
        private Tensor @Nullable [] registers;

        Group(FormulaBody.Plan plan, List<Tensor> inputs) {
            this.plan = plan;
            stacks = inputs.stream()
                    .map(input -> Storage.allocate(input.dtype(), Stacks.shape(1, input.shape())))
                    .toArray(Tensor[]::new);
        }

        /** Takes dense tensors, and returns their row. */
        int add(List<Tensor> inputs) {
            if (rows == capacity) {
                capacity *= 2;
                Arrays.setAll(stacks, i -> grown(stacks[i]));
            }
            for (int i = 0; i < stacks.length; i++) {
                int each = (int) inputs.get(i).shape().count();
                System.arraycopy(Storage.array(inputs.get(i)), 0, Storage.array(stacks[i]), rows * each, each);
            }
            return rows++;
        }

        /** Returns null if the rows cannot run together. */
        Tensor @Nullable [] registers() {
            if (!ran) {
                ran = true;
                try {
                    registers = plan.recording()
                            .replayStacked(Arrays.stream(stacks)
                                    .map(stack -> Views.slice(stack, 0, 0, rows, 1))
                                    .toList());
                } catch (TensorException raisedAgainForItsRow) {
                    registers = null;
                }
            }
            return registers;
        }

        private Tensor grown(Tensor stack) {
            Tensor grown = Storage.allocate(stack.dtype(), stack.shape().with(0, capacity));
            System.arraycopy(Storage.array(stack), 0, Storage.array(grown), 0, (int)
                    stack.shape().count());
            return grown;
        }
    }
}
