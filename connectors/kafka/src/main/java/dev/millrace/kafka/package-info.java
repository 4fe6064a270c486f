/**
 * The Kafka components and their settings: the source, the sink, the channel and the loader's output. They read through
 * {@code consumer} and write through {@code producer}; {@code client} holds what those two share.
 */
@NullMarked
package dev.millrace.kafka;

import org.jspecify.annotations.NullMarked;
