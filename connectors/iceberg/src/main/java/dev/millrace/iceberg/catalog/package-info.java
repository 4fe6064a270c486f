/** Catalogs, the files of their tables, and commits that depend on a table's properties. */
@NullMarked
package dev.millrace.iceberg.catalog;

import org.jspecify.annotations.NullMarked;
