/** Kafka client settings. */
@NullMarked
package dev.millrace.wire.kafka;

import org.jspecify.annotations.NullMarked;
