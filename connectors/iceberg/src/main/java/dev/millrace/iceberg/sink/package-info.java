/**
 * The iceberg sink. Its commit records are a {@linkplain dev.millrace.storage.ledger ledger} in a property of the table, since
 * other engines may expire any snapshot. A commit appends the data files and changes the ledger in one step.
 *
 * <p>Iceberg cannot commit to several tables at once. So a sink whose {@code table} holds a header keeps its ledger in a table without
 * rows. Its commit lists the files there, and {@link RoutedFiles} then appends them to each table exactly once.
 *
 * <p>A data file's name holds its session and the number of the commit that it is meant for. Once the session is fenced, the ledger
 * says which numbers were reached, so any file with a higher one is an orphan.
 */
@NullMarked
package dev.millrace.iceberg.sink;

import org.jspecify.annotations.NullMarked;
