/** The Kafka source. */
@NullMarked
package dev.millrace.sources.kafka;

import org.jspecify.annotations.NullMarked;
