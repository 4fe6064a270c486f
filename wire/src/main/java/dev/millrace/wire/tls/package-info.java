/** TLS settings of servers and clients. */
@NullMarked
package dev.millrace.wire.tls;

import org.jspecify.annotations.NullMarked;
