/**
 * The Liquid template language, as Ruby's implementation renders it with strict syntax. Configs come from Embulk, which
 * uses that implementation, and JRuby takes too long to start for every run.
 *
 * <p>{@link dev.millrace.records.liquid.Template} is the entry. A template is cut into tokens, parsed into statements,
 * and run against a context. Values are null, Boolean, BigInteger, Double, String, List and Map.
 *
 * <p>Where Ruby would write nothing or an error text into the config, rendering stops instead: for a variable that is
 * written but not set, an unknown filter, or a date that cannot be read. No message quotes a value, since the environment
 * holds passwords.
 */
@NullMarked
package dev.millrace.records.liquid;

import org.jspecify.annotations.NullMarked;
