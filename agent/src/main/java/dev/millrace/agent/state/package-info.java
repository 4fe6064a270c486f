/** What an agent keeps on disk beside its channels. */
@NullMarked
package dev.millrace.agent.state;

import org.jspecify.annotations.NullMarked;
