/**
 * Headers and codecs of file formats: npy, safetensors, Matrix Market and numbers in text. It works on streams and
 * buffers, opens no file, and may touch {@code core} and Jackson only.
 */
package io.sparktensor.format;
