/**
 * The column functions inside Catalyst: binding a call's types, the expressions, the rule that fuses them, and their
 * registration. With its subpackages, the only code that touches Catalyst's expressions and plans.
 */
package io.sparktensor.spark.catalyst;
