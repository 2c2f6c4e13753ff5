package io.sparktensor.spark.plan;

import io.sparktensor.core.Shape;
import io.sparktensor.program.MatrixKernel;
import io.sparktensor.spark.plan.Axis.Unkeyed;
import io.sparktensor.spark.plan.Pairing.Operand;
import io.sparktensor.spark.plan.Pairing.Side;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Pairs the operands of a matrix kernel, and names the axes of its outputs, as {@link MatrixKernel#axes} says. */
final class KernelAxes {
    private final List<Axis> batch = new ArrayList<>();
    private final Map<Character, Side> letters = new HashMap<>();
    private final String[] outputs;

    KernelAxes(Pairing pairing, MatrixKernel kernel, int batchRank, List<Operand> operands) {
        for (int axis = 0; axis < batchRank; axis++) {
            int own = axis;
            batch.add(pairing.pair(
                    operands.stream().map(operand -> operand.along(own)).toList()));
        }
        String[] halves = kernel.axes().split(">", -1);
        outputs = words(halves[1]);
        Map<Character, List<Side>> sides = new LinkedHashMap<>();
        String[] inputs = words(halves[0]);
        for (int operand = 0; operand < inputs.length; operand++) {
            for (int axis = 0; axis < inputs[operand].length(); axis++) {
                char letter = inputs[operand].charAt(axis);
                Side side = operands.get(operand).along(batchRank + axis);
                if (Character.isUpperCase(letter)
                        && side.axis() instanceof Mixed pivoted
                        && pivoted.rows().size() == 1
                        && pivoted.rows().get(0).size() == side.size()) {
                    side.operand().axes.set(side.number(), pivoted.rows().get(0));
                }
                if (letter != '_') {
                    sides.computeIfAbsent(Character.toLowerCase(letter), unused -> new ArrayList<>())
                            .add(side);
                }
            }
        }
        // The first operand stays as it is: in another order, a triangle would be none.
        sides.forEach((letter, own) -> {
            pairing.pairWithFirst(own);
            letters.put(letter, own.get(0));
        });
    }

    List<Axis> ofOutput(int output, Shape shape) {
        String word = output < outputs.length ? outputs[output] : "";
        List<Axis> axes = new ArrayList<>(batch);
        for (int axis = 0; batch.size() + axis < shape.rank(); axis++) {
            char letter = axis < word.length() ? word.charAt(axis) : '_';
            Side side = letters.get(Character.toLowerCase(letter));
            Axis own = side != null && side.size() == shape.size(batch.size() + axis) ? side.axis() : Unkeyed.FREE;
            axes.add(Character.isUpperCase(letter) ? Mixed.of(List.of(own), "exchanged by pivoting") : own);
        }
        return axes;
    }

    private static String[] words(String text) {
        return text.isBlank() ? new String[0] : text.strip().split(" ", -1);
    }
}
