package io.sparktensor.spark.io.rows;

import io.sparktensor.spark.block.Blocks;
import java.util.List;

/** A table's rows as one tensor: its blocks, which are persisted, and the names of its dimensions. */
public record StackedRows(Blocks blocks, List<String> names) {}
