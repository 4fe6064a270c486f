/** Flume's Avro RPC. */
@NullMarked
package dev.millrace.wire.avro;

import org.jspecify.annotations.NullMarked;
