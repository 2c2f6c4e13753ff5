/**
 * Products, factorizations and solvers of local matrices, with their rules for rank and signs. The distributed algorithms
 * use them on blocks. This package may use {@code core}, {@code program} and {@code blas}.
 */
package io.sparktensor.linalg;
