/** The Kafka channel. */
@NullMarked
package dev.millrace.channels.kafka;

import org.jspecify.annotations.NullMarked;
