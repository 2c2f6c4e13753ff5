package io.sparktensor.program;

import io.sparktensor.core.Scalar;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A graph of nodes as one program, with the source of each of the program's inputs. */
public record Fusion(Program program, List<Source> sources) {
    /** A longer chain is computed before it grows on, which bounds both recursion and a kernel's working set. */
    public static final int MAX_DEPTH = 128;

    /** Fuses everything below a node. A value that occurs twice, even as two equal nodes, is computed once. */
    public static Fusion of(Node root) {
        Builder builder = new Builder();
        builder.add(root);
        return new Fusion(new Program(List.copyOf(builder.values.keySet())), List.copyOf(builder.sources));
    }

    private static final class Builder {
        final Map<Program.Instruction, Integer> values = new LinkedHashMap<>();
        final List<Source> sources = new ArrayList<>();
        final IdentityHashMap<Source, Integer> inputs = new IdentityHashMap<>();
        final IdentityHashMap<Node, Integer> visited = new IdentityHashMap<>();

        int add(Node node) {
            Integer value = visited.get(node);
            if (value == null) {
                value = values.computeIfAbsent(instruction(node), unused -> values.size());
                visited.put(node, value);
            }
            return value;
        }

        private Program.Instruction instruction(Node node) {
            Source source = node.source();
            if (source != null) {
                if (inputs.putIfAbsent(source, sources.size()) == null) {
                    sources.add(source);
                }
                return new Program.Input(node.dtype(), inputs.getOrDefault(source, 0));
            }
            Scalar constant = node.constantValue();
            if (constant != null) {
                return new Program.Constant(node.dtype(), constant);
            }
            List<Integer> operands = new ArrayList<>();
            for (Node operand : node.operands()) {
                operands.add(add(operand));
            }
            return new Program.Apply(node.dtype(), node.primitive(), List.copyOf(operands));
        }
    }
}
