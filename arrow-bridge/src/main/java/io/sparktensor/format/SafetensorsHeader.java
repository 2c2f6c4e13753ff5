package io.sparktensor.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sparktensor.core.DType;
import io.sparktensor.core.Shape;
import io.sparktensor.core.TensorException;
import io.sparktensor.core.TensorException.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The header of a safetensors file: a list of named tensors that together cover the rest of the file. */
public final class SafetensorsHeader {
    private static final String METADATA = "__metadata__";

    private final Map<String, Entry> entries;

    private record Entry(String dtype, Shape shape, long start, long end) {}

    private SafetensorsHeader(Map<String, Entry> entries) {
        this.entries = entries;
    }

    /** Reads the header at the start of a file, and checks that the file holds what it promises. */
    public static SafetensorsHeader read(InputStream in, long fileLength) throws IOException {
        byte[] prefix = in.readNBytes(Long.BYTES);
        long length = prefix.length < Long.BYTES
                ? -1
                : ByteBuffer.wrap(prefix).order(ByteOrder.LITTLE_ENDIAN).getLong();
        if (length < 0 || length > fileLength - Long.BYTES) {
            throw Kind.FILE.error(
                    "it is truncated, or no safetensors file: its header does not fit its %d bytes", fileLength);
        }
        long dataStart = Long.BYTES + length;
        Map<String, Entry> entries = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> field :
                BoundedJson.readObject(in, length, "its header").properties()) {
            if (!field.getKey().equals(METADATA)) {
                try {
                    entries.put(field.getKey(), entry(field.getValue(), dataStart, fileLength));
                } catch (TensorException e) {
                    throw e.at("entry '" + field.getKey() + "'");
                }
            }
        }
        requireExactCover(entries.values(), dataStart, fileLength);
        return new SafetensorsHeader(entries);
    }

    /** Returns the header of a file with one tensor. */
    public static byte[] write(String name, DType dtype, Shape shape) {
        ObjectNode root = JsonNodeFactory.instance.objectNode();
        ObjectNode entry =
                root.putObject(name.equals(METADATA) ? "tensor" : name).put("dtype", code(ElementType.of(dtype)));
        Arrays.stream(shape.toArray()).forEach(entry.putArray("shape")::add);
        entry.putArray("data_offsets").add(0).add(shape.count() * dtype.byteSize());
        byte[] json = root.toString().getBytes(UTF_8);
        byte[] padding = " ".repeat(Math.floorMod(-json.length, Long.BYTES)).getBytes(UTF_8);
        return ByteBuffer.allocate(Long.BYTES + json.length + padding.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(json.length + padding.length)
                .put(json)
                .put(padding)
                .array();
    }

    public List<String> names() {
        return List.copyOf(entries.keySet());
    }

    /** Returns the layout of one of the {@link #names()}. Other entries may have dtypes that cannot be read. */
    public RawLayout layout(String name) {
        Entry entry = Objects.requireNonNull(entries.get(name), name);
        ElementType type = Arrays.stream(ElementType.values())
                .filter(candidate -> code(candidate).equals(entry.dtype()))
                .findFirst()
                .orElseThrow(() -> Kind.DTYPE.error(
                        "entry '%s' has dtype %s%s, which no tensor can hold",
                        name, entry.dtype(), entry.dtype().equals("C64") ? " (complex64)" : ""));
        RawLayout layout = new RawLayout(entry.start(), type, false, false, entry.shape());
        if (layout.end() != entry.end()) {
            throw Kind.FILE.error(
                    "entry '%s' has %d bytes, which is not %s %s",
                    name, entry.end() - entry.start(), type, entry.shape());
        }
        return layout;
    }

    private static Entry entry(JsonNode json, long dataStart, long fileLength) {
        long[] offsets = BoundedJson.sizes(json, "data_offsets");
        if (offsets.length != 2 || offsets[0] > offsets[1]) {
            throw Kind.FILE.error("'data_offsets' is not a start and an end");
        }
        if (offsets[1] > fileLength - dataStart) {
            throw Kind.FILE.error(
                    "the file is truncated: the entry ends at byte %d of %d", offsets[1], fileLength - dataStart);
        }
        Shape shape = Shape.of(BoundedJson.sizes(json, "shape"));
        return new Entry(json.path("dtype").asText(), shape, dataStart + offsets[0], dataStart + offsets[1]);
    }

    private static void requireExactCover(Collection<Entry> entries, long dataStart, long fileLength) {
        List<Entry> sorted = new ArrayList<>(entries);
        sorted.sort(Comparator.comparingLong(Entry::start).thenComparingLong(Entry::end));
        long covered = dataStart;
        for (Entry entry : sorted) {
            if (entry.start() != covered) {
                throw Kind.FILE.error("its entries overlap or leave a hole at byte %d", covered);
            }
            covered = entry.end();
        }
        if (covered != fileLength) {
            throw Kind.FILE.error("%d bytes follow its last entry", fileLength - covered);
        }
    }

    private static String code(ElementType type) {
        return type.name().replace("UINT", "U").replace("INT", "I").replace("FLOAT", "F");
    }
}
