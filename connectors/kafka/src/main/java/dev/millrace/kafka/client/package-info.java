/** What the consumer side and the producer side share: settings, the creation of clients, and the connection check. */
@NullMarked
package dev.millrace.kafka.client;

import org.jspecify.annotations.NullMarked;
