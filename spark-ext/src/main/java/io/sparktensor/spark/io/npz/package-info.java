/** NumPy's {@code .npz}: a zip archive of npy files, stored or compressed. */
package io.sparktensor.spark.io.npz;
