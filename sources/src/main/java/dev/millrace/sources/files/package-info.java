/** What the sources that read local files share. */
@NullMarked
package dev.millrace.sources.files;

import org.jspecify.annotations.NullMarked;
