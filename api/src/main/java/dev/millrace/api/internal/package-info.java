/** Contracts between Millrace's own modules. Plugins must not use them, since they may change in any release. */
@NullMarked
package dev.millrace.api.internal;

import org.jspecify.annotations.NullMarked;
