package io.sparktensor.ops;

import io.sparktensor.core.TensorException.Kind;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The operator table. */
public final class Operators {
    private static final Map<String, List<Operator>> FAMILIES = new LinkedHashMap<>();
    private static final Map<String, Operator> BY_NAME = new LinkedHashMap<>();

    private static final Map<String, List<String>> OVERLOADS = Map.of(
            "max", List.of("amax", "maximum"), "min", List.of("amin", "minimum"), "median", List.of("median_of_all"));

    static {
        add("Comparisons and logic", ComparisonOperators::declare);
        add("Predicates", PredicateOperators::declare);
        add("Arithmetic", ArithmeticOperators::declare);
        add("Bits", BitwiseOperators::declare);
        add("Mathematical functions", FunctionOperators::declare);
        add("Further functions", ComposedFunctionOperators::declare);
        add("Constants and replacements", FillOperators::declare);
        add("Layers of networks", LayerOperators::declare);
        add("Reductions", ReductionOperators::declare);
        add("Statistics", StatisticsOperators::declare);
        add("Norms and distances", NormOperators::declare);
        add("Scans and sorting", ScanOperators::declare);
        add("Searching and sets", SetOperators::declare);
        add("Selection by index", GatherOperators::declare);
        add("Scattering and backward forms", ScatterOperators::declare);
        add("Writing, as a new value", WriteOperators::declare);
        add("Selection by mask", MaskOperators::declare);
        add("Shapes", ShapeOperators::declare);
        add("Parts and joins", PartOperators::declare);
        add("Splitting", SplitOperators::declare);
        add("Reordering, repeating and padding", ReorderOperators::declare);
        add("Losses", LossOperators::declare);
        add("Histograms", HistogramOperators::declare);
        add("Sampling", SamplingOperators::declare);
        add("Products", ProductOperators::declare);
        add("Solvers", SolverOperators::declare);
        add("Decompositions", DecompositionOperators::declare);
        add("Functions of matrices", MatrixFunctionOperators::declare);
    }

    private Operators() {}

    public static List<Operator> all() {
        return List.copyOf(BY_NAME.values());
    }

    /** Returns the operators under the title of each family. */
    public static Map<String, List<Operator>> byFamily() {
        return Collections.unmodifiableMap(FAMILIES);
    }

    public static Operator named(String name) {
        Operator operator = BY_NAME.get(name);
        if (operator == null) {
            throw Kind.ARGUMENT.error("no operator is called '%s'", name);
        }
        return operator;
    }

    /**
     * Returns the operator that a call means. PyTorch's {@code max}, {@code min} and {@code median} give other outputs
     * without a dimension, or with a tensor in its place, and so are other operators then.
     */
    public static Operator meantBy(Operator named, boolean hasSecond, boolean secondIsTensor) {
        List<String> others = OVERLOADS.getOrDefault(named.name(), List.of());
        int choice = hasSecond ? (secondIsTensor ? 1 : others.size()) : 0;
        return choice < others.size() ? named(others.get(choice)) : named;
    }

    private static void add(String title, Consumer<Family> declarations) {
        Family family = new Family();
        declarations.accept(family);
        FAMILIES.put(title, family.operators());
        for (Operator operator : family.operators()) {
            if (BY_NAME.put(operator.name(), operator) != null) {
                throw new IllegalStateException(operator.name() + " is declared twice");
            }
        }
    }
}
