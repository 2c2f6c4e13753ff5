package io.sparktensor.spark.catalyst.function;

import io.sparktensor.spark.catalyst.encoding.Encoding;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** A function of one row's values, with its types fixed. Equal functions give equal results. */
public interface RowFunction extends Serializable {
    /** What a name starts with if bad data gives null. */
    String TRY = "try_";

    /** Computes on one thread. Its errors start with the function's name. */
    interface Body {
        @Nullable
        Object apply(@Nullable Object[] values);
    }

    /** Returns the name in SQL. */
    String name();

    /** Tells whether bad data gives null. */
    boolean lenient();

    DataType dataType();

    /** Returns the result's encoding, if the result is one tensor or number. */
    Optional<Encoding> result();

    /** Returns the call as SQL, given that of the values. */
    String describe(List<String> values);

    /** Returns a body for values of which those that are marked are the same in every row. */
    Body newBody(boolean[] constant);
}
