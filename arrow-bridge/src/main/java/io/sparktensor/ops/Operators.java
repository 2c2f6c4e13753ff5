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

    static {
        add("Comparisons and logic", ComparisonOperators::declare);
        add("Predicates", PredicateOperators::declare);
        add("Arithmetic", ArithmeticOperators::declare);
        add("Mathematical functions", FunctionOperators::declare);
        add("Reductions", ReductionOperators::declare);
        add("Norms and distances", NormOperators::declare);
        add("Scans and sorting", ScanOperators::declare);
        add("Selection by index", GatherOperators::declare);
        add("Scattering and backward forms", ScatterOperators::declare);
        add("Selection by mask", MaskOperators::declare);
        add("Shapes", ShapeOperators::declare);
        add("Parts and joins", PartOperators::declare);
        add("Losses", LossOperators::declare);
        add("Histograms", HistogramOperators::declare);
        add("Sampling", SamplingOperators::declare);
        add("Products", ProductOperators::declare);
        add("Solvers", SolverOperators::declare);
        add("Decompositions", DecompositionOperators::declare);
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
