/** Local and Hadoop file systems, codecs and atomic state files. */
@NullMarked
package dev.millrace.storage;

import org.jspecify.annotations.NullMarked;
