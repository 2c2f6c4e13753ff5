package io.sparktensor.jobs.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The option {@code --block}. */
public final class BlockOption {
    @Option(
            names = "--block",
            paramLabel = "N",
            split = ",",
            converter = Positive.class,
            description = "Block sizes by axis; the last serves any further axes. Default: by shape and dtype.")
    List<Integer> sizes = new ArrayList<>();

    /** Returns the sizes as given, or none for the default blocking. */
    public long[] sizes() {
        return sizes.stream().mapToLong(Integer::longValue).toArray();
    }

    /** Converts an option's value to a count of at least 1. */
    public static final class Positive implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("0*[1-9]\\d{0,9}") || Long.parseLong(text) > Integer.MAX_VALUE) {
                throw new TypeConversionException(
                        "'" + text + "' is not a whole number from 1 to " + Integer.MAX_VALUE);
            }
            return Integer.valueOf(text);
        }
    }
}
