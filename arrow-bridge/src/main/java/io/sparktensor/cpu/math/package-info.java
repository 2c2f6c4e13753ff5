/**
 * Functions of single numbers: what the JDK and Commons Numbers lack, or define otherwise than PyTorch. Internal.
 * Touches {@code core} only.
 */
package io.sparktensor.cpu.math;
