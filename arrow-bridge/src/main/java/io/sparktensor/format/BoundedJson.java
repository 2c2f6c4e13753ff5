package io.sparktensor.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sparktensor.core.TensorException.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.util.stream.IntStream;

/** JSON from a file that may be damaged or hostile, read within limits that fit a small heap. */
public final class BoundedJson {
    public static final int MAX_BYTES = 32 << 20;

    private static final int MAX_TOKENS = 2_000_000;
    private static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxTokenCount(MAX_TOKENS)
                            .maxNestingDepth(64)
                            .build())
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    // Python writes NaN without quotes.
                    .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private BoundedJson() {}

    /** Reads the next {@code length} bytes as one object; {@code subject} says in errors what it is. */
    public static JsonNode readObject(InputStream in, long length, String subject) throws IOException {
        if (length > MAX_BYTES) {
            throw Kind.LIMIT.error("%s has %d bytes, past the limit of %d", subject, length, MAX_BYTES);
        }
        byte[] bytes = in.readNBytes((int) length);
        JsonNode json;
        try {
            json = MAPPER.readTree(bytes);
        } catch (StreamConstraintsException e) {
            throw Kind.LIMIT.error("%s is past a limit: %s", subject, e.getOriginalMessage());
        } catch (IOException e) {
            throw Kind.FILE.error("%s is not valid JSON, or repeats a key", subject);
        }
        if (!json.isObject()) {
            throw Kind.FILE.error("%s is not a JSON object", subject);
        }
        return json;
    }

    /** Returns a field that must be a whole number, zero or more. */
    public static long size(JsonNode object, String key) {
        return checkedSize(object.path(key), key);
    }

    /** Returns a field that must be a list of such numbers. */
    public static long[] sizes(JsonNode object, String key) {
        JsonNode list = object.path(key);
        if (!list.isArray()) {
            throw Kind.FILE.error("'%s' is missing, or no list", key);
        }
        return IntStream.range(0, list.size())
                .mapToLong(i -> checkedSize(list.get(i), key))
                .toArray();
    }

    private static long checkedSize(JsonNode number, String key) {
        if (!number.isIntegralNumber() || !number.canConvertToLong() || number.longValue() < 0) {
            throw Kind.FILE.error("'%s' is missing, negative or no whole number", key);
        }
        return number.longValue();
    }
}
