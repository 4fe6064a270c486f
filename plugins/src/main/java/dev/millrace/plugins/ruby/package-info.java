/** Runs Embulk's Ruby plugins and the eval filter. The Ruby half is in the resources, under {@code millrace/ruby}. */
@NullMarked
package dev.millrace.plugins.ruby;

import org.jspecify.annotations.NullMarked;
