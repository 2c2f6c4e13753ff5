/**
 * The operator table: each operator's parameters, promotion, result types, distribution class and lowering, with one
 * file per family. Lowerings see only {@link io.sparktensor.program.Node} and {@link io.sparktensor.program.Engine}, so
 * they serve every form. Internal. Touches {@code core}, {@code program}, {@code local} and {@code lapack}.
 */
package io.sparktensor.ops;
