/** The Kafka sink. */
@NullMarked
package dev.millrace.sinks.kafka;

import org.jspecify.annotations.NullMarked;
