package io.sparktensor.spark.io.zarr;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.sparktensor.core.TensorException.Kind;
import io.sparktensor.format.BoundedJson;
import io.sparktensor.spark.io.files.Format;
import io.sparktensor.spark.io.files.SourceFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.stream.Streams;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** The metadata of an array or a group, of either version. Lives on the driver. */
public record ZarrMetadata(SourceFile file, JsonNode json, JsonNode attributes) {
    /** Returns the metadata in a folder's file, one of {@link Format#ZARR_MARKS}. */
    public static ZarrMetadata of(SourceFile file) {
        JsonNode json = read(file);
        int version = json.path("zarr_format").asInt();
        if (version != 2 && version != 3) {
            throw Kind.FILE.error("%s: its zarr_format is not 2 or 3", file.label());
        }
        return new ZarrMetadata(
                file,
                json,
                version == 3
                        ? json.path("attributes")
                        : beside(file, ".zattrs").map(ZarrMetadata::read).orElse(MissingNode.getInstance()));
    }

    /** Returns the arrays below a group by their paths, in order. */
    public Map<String, ZarrMetadata> arrays() {
        Map<String, ZarrMetadata> arrays = new TreeMap<>();
        for (FileStatus child :
                file.guarded(() -> file.access().fileSystem(folder()).listStatus(folder()))) {
            String name = child.getPath().getName();
            (child.isDirectory() ? child(name) : Optional.<ZarrMetadata>empty()).ifPresent(node -> {
                if (node.isArray()) {
                    arrays.put(name, node);
                } else {
                    node.arrays().forEach((below, array) -> arrays.put(name + "/" + below, array));
                }
            });
        }
        return arrays;
    }

    /** Returns a group's array or group at a path. */
    public Optional<ZarrMetadata> child(String path) {
        if (path.isEmpty() || path.startsWith("/") || List.of(path.split("/")).contains("..")) {
            return Optional.empty();
        }
        String label = file.label() + (file.label().contains("#") ? "/" : "#") + path;
        return file.guarded(() -> Format.zarrMark(file.access(), folder().suffix("/" + path)))
                .map(mark -> of(SourceFile.of(file.access(), mark, label)));
    }

    public boolean isArray() {
        return json.has("shape");
    }

    boolean isVersion2() {
        return json.path("zarr_format").asInt() == 2;
    }

    /** xarray opens only groups, and only arrays that name their dimensions. */
    boolean isVariable() {
        return (attributes.has("_ARRAY_DIMENSIONS") || json.has("dimension_names"))
                && !folder().isRoot()
                && file.guarded(() -> Format.zarrMark(file.access(), folder().getParent()))
                        .isPresent();
    }

    List<String> dimensions() {
        return Streams.of(isVersion2() ? attributes.path("_ARRAY_DIMENSIONS") : json.path("dimension_names"))
                .map(name -> name.asText(""))
                .toList();
    }

    /** Returns the arrays that are not, to xarray, the coordinates of others. */
    public static List<String> withoutCoordinates(Map<String, ZarrMetadata> arrays) {
        Set<String> coordinates = arrays.values().stream()
                .flatMap(array -> Stream.concat(
                        array.dimensions().stream(),
                        Stream.of(array.attributes.path("coordinates").asText().split(" "))))
                .collect(Collectors.toSet());
        return arrays.keySet().stream()
                .filter(name -> !coordinates.contains(name))
                .toList();
    }

    private Path folder() {
        return file.path().getParent();
    }

    private static Optional<SourceFile> beside(SourceFile file, String name) {
        return file.guarded(() -> file.access().status(new Path(file.path().getParent(), name)))
                .map(status -> SourceFile.of(file.access(), status, file.label()));
    }

    private static JsonNode read(SourceFile file) {
        return file.read(
                in -> BoundedJson.readObject(in, file.length(), file.path().getName()));
    }
}
