/** The built-in interceptors. */
@NullMarked
package dev.millrace.agent.interceptor;

import org.jspecify.annotations.NullMarked;
