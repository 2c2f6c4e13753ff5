/**
 * Products and factorizations of local matrices. Values are staged from the heap into a {@link
 * io.sparktensor.lapack.Workspace}, where BLAS and LAPACK work on them. Only this package touches OpenBLAS; it may use
 * {@code core} and {@code program}.
 */
package io.sparktensor.lapack;
