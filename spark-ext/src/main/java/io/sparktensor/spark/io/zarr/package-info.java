/** Zarr arrays of versions 2 and 3: their metadata, their chunks and codecs, and xarray's conventions for them. */
package io.sparktensor.spark.io.zarr;
