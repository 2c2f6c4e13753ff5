package io.sparktensor.jobs;

import org.apache.commons.lang3.math.NumberUtils;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The option of the commands that run Cholesky. */
final class JitterOption {
    @Option(
            names = "--jitter",
            paramLabel = "X",
            converter = NotNegative.class,
            description = "Add X to the diagonal before Cholesky, if rounding has left A slightly indefinite.")
    double value;

    static final class NotNegative implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            double number = NumberUtils.toDouble(text, Double.NaN);
            if (!Double.isFinite(number) || number < 0) {
                throw new TypeConversionException("the jitter must be finite and not negative, not '" + text + "'");
            }
            return number;
        }
    }
}
