/**
 * BLAS and LAPACK. Values are staged from the heap into a {@link io.sparktensor.blas.Workspace}, where the routines work
 * on them. Only this package touches OpenBLAS; it may use {@code core}.
 */
package io.sparktensor.blas;
