package io.sparktensor.spark.io.zarr;

import com.fasterxml.jackson.databind.JsonNode;
import io.sparktensor.core.Shape;
import io.sparktensor.core.Storage;
import io.sparktensor.core.Tensor;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.core.Views;
import io.sparktensor.format.BoundedJson;
import io.sparktensor.format.ElementType;
import io.sparktensor.format.NpyHeader;
import io.sparktensor.spark.block.Blocking;
import io.sparktensor.spark.io.files.ColumnChoice;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.stream.Streams;
import org.jspecify.annotations.Nullable;

/**
 * How an array's chunks are named and encoded.
 *
 * @param file the part of the array that one file holds: a chunk, or a shard of them
 * @param order the axes of a chunk, from the slowest to the fastest in its bytes
 * @param codecs in the order in which they were applied
 * @param index of a shard, or null
 */
record ChunkLayout(
        ElementType type,
        boolean bigEndian,
        Shape file,
        Shape chunk,
        List<Integer> order,
        List<ChunkCodec> codecs,
        @Nullable ShardIndex index,
        boolean prefixed,
        String separator)
        implements Serializable {

    /** A shard's table of where its chunks lie. */
    record ShardIndex(boolean atEnd, boolean bigEndian, boolean checksummed) implements Serializable {}

    private static final int MAX_CHUNKS_IN_SHARD = 1 << 22;

    ChunkLayout {
        if (chunk.count() > Blocking.MAX_BLOCK_ELEMENTS) {
            throw Kind.LIMIT.error(
                    "a chunk of %s is past the limit of %d elements", chunk, Blocking.MAX_BLOCK_ELEMENTS);
        }
        if (chunk.rank() != file.rank()
                || IntStream.range(0, chunk.rank()).anyMatch(axis -> file.size(axis) % chunk.size(axis) != 0)
                || !order.stream().sorted().toList().equals(axes(chunk).toList())
                || !separator.matches("[./]")) {
            throw Kind.FILE.error("its metadata describes no valid chunks");
        }
        if (file.count() / chunk.count() > MAX_CHUNKS_IN_SHARD) {
            throw Kind.LIMIT.error("a shard of %s is past the limit of %d chunks", file, MAX_CHUNKS_IN_SHARD);
        }
    }

    static ChunkLayout ofVersion2(JsonNode json) {
        if (!json.path("dtype").isTextual()) {
            throw Kind.DTYPE.error("it has a structured dtype; save one field of it, or a plain array");
        }
        String dtype = json.path("dtype").asText();
        ElementType type = NpyHeader.elementType(dtype);
        Shape chunk = extents(json, "chunks");
        boolean columnMajor = json.path("order").asText().equals("F");
        return new ChunkLayout(
                type,
                dtype.startsWith(">"),
                chunk,
                chunk,
                axes(chunk)
                        .map(axis -> columnMajor ? chunk.rank() - 1 - axis : axis)
                        .toList(),
                Stream.concat(
                                Streams.of(json.path("filters")),
                                Stream.of(json.path("compressor")).filter(JsonNode::isObject))
                        .map(codec -> ChunkCodec.named(codec.path("id").asText()))
                        .toList(),
                null,
                false,
                json.path("dimension_separator").asText("."));
    }

    static ChunkLayout ofVersion3(JsonNode json) {
        ElementType type = elementType(name(json.path("data_type")));
        JsonNode keys = json.path("chunk_key_encoding");
        if (!name(json.path("chunk_grid")).equals("regular")
                || !name(keys).matches("default|v2")
                || !json.path("storage_transformers").isEmpty()) {
            throw Kind.UNSUPPORTED.error("it has an irregular chunk grid, unknown chunk keys or a storage transformer");
        }
        Shape file = extents(settings(json.path("chunk_grid")), "chunk_shape");
        JsonNode codecs = json.path("codecs");
        boolean sharded = codecs.size() == 1 && name(codecs.path(0)).equals("sharding_indexed");
        JsonNode shard = settings(codecs.path(0));
        List<Integer> order = axes(file).toList();
        boolean bigEndian = false;
        List<ChunkCodec> compressors = new ArrayList<>();
        for (JsonNode codec : sharded ? shard.path("codecs") : codecs) {
            switch (name(codec)) {
                case "transpose" -> order = transposed(order, BoundedJson.sizes(settings(codec), "order"));
                case "bytes" -> bigEndian = isBigEndian(codec);
                case "sharding_indexed" ->
                    throw Kind.UNSUPPORTED.error("its shards are nested, or wrapped in other codecs");
                default -> compressors.add(ChunkCodec.named(name(codec)));
            }
        }
        boolean prefixed = name(keys).equals("default");
        return new ChunkLayout(
                type,
                bigEndian,
                file,
                sharded ? extents(shard, "chunk_shape") : file,
                order,
                compressors,
                sharded ? shardIndex(shard) : null,
                prefixed,
                settings(keys).path("separator").asText(prefixed ? "/" : "."));
    }

    int chunkBytes() {
        return (int) chunk.count() * type.byteSize();
    }

    /** Returns the most bytes that a chunk has after its first so many codecs. */
    int bound(int applied) {
        return applied == 0 ? chunkBytes() : ChunkCodec.bound(chunkBytes());
    }

    Tensor decode(byte[] stored) {
        byte[] bytes = stored;
        for (int codec = codecs.size() - 1; codec >= 0; codec--) {
            bytes = codecs.get(codec).decode(bytes, bound(codec));
        }
        if (bytes.length != chunkBytes()) {
            throw Kind.FILE.error(
                    "it is truncated or damaged: it holds %d bytes, and a chunk has %d", bytes.length, chunkBytes());
        }
        Tensor values = Storage.allocate(
                type.dtype(),
                chunk.select(order.stream().mapToInt(Integer::intValue).toArray()));
        type.decode(ByteBuffer.wrap(bytes).order(byteOrder(bigEndian)), Storage.array(values), 0, (int) chunk.count());
        return Views.permute(values, axes(chunk).mapToInt(order::indexOf).toArray());
    }

    static ByteOrder byteOrder(boolean bigEndian) {
        return bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    }

    private static ShardIndex shardIndex(JsonNode shard) {
        JsonNode codecs = shard.path("index_codecs");
        String names = Streams.of(codecs).map(ChunkLayout::name).collect(Collectors.joining(" "));
        if (!names.matches("bytes( crc32c)?")) {
            throw Kind.UNSUPPORTED.error("the index of its shards has the codecs %s", ColumnChoice.quoted(names));
        }
        return new ShardIndex(
                !shard.path("index_location").asText().equals("start"), isBigEndian(codecs.path(0)), codecs.size() > 1);
    }

    private static List<Integer> transposed(List<Integer> order, long[] axes) {
        return LongStream.of(axes)
                .mapToObj(axis -> axis < order.size() ? order.get((int) axis) : -1)
                .toList();
    }

    private static ElementType elementType(String name) {
        return Arrays.stream(ElementType.values())
                .filter(type -> type.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> Kind.DTYPE.error(
                        "its dtype is %s; a tensor holds real numbers or bools", ColumnChoice.quoted(name)));
    }

    /** An empty array may have chunks of size 0. */
    private static Shape extents(JsonNode json, String key) {
        return Shape.of(LongStream.of(BoundedJson.sizes(json, key))
                .map(size -> Math.max(1, size))
                .toArray());
    }

    private static boolean isBigEndian(JsonNode bytes) {
        return settings(bytes).path("endian").asText().equals("big");
    }

    private static String name(JsonNode extension) {
        return (extension.isTextual() ? extension : extension.path("name")).asText();
    }

    private static JsonNode settings(JsonNode extension) {
        return extension.path("configuration");
    }

    private static Stream<Integer> axes(Shape shape) {
        return IntStream.range(0, shape.rank()).boxed();
    }
}
