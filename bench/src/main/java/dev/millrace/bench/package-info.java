/** The benchmarks. Each run starts a real process, and counts only if its output is exactly right. */
@NullMarked
package dev.millrace.bench;

import org.jspecify.annotations.NullMarked;
