/**
 * The PostgreSQL, MySQL and JDBC inputs and outputs. A {@code Connector} opens sessions, and each session's {@code Dialect} holds
 * all that differs between the databases.
 *
 * <p>The input ({@code TableRead}) streams one query as one task. For incremental loads, {@code IncrementalQuery} keeps a
 * {@code Watermark} in the diff.
 *
 * <p>The output ({@code TableLoad}) writes straight into the target in the direct modes, so a failed run may repeat rows.
 * In the other modes it stages the rows, and {@code TableCommit} moves them exactly once. A crash may come between the
 * server's commit and the loader's record of it, so the commit leaves a proof in the database: a row in a <em>receipt</em>
 * table, inserted by the transaction that moves the rows. A staged run holds an advisory lock on the load's staging
 * tables, where the database has such locks, and takes these steps:
 *
 * <ol>
 *   <li>Each task writes its rows to a staging table in one transaction, and reports them as {@code StagedRows}. The loader
 *       stores the reports in its journal.
 *   <li>The commit checks that all these rows are there, and creates an empty receipt table.
 *   <li>One transaction moves the rows into the target, inserts the receipt's row, and invalidates the staged rows. It
 *       drops the first staging table or, where that would end the transaction, as on MySQL, it deletes a row.
 *   <li>The staging tables are dropped. The receipt is dropped only after the journal has recorded the commit.
 * </ol>
 *
 * <p>After a crash the commit is called again with the same reports, and decides by what it finds:
 *
 * <ul>
 *   <li>The receipt has its row: the commit is done. Version 1 made no receipt on MySQL; there, the proof is that exactly
 *       one staged row is missing.
 *   <li>Otherwise, if all staged rows are there, the commit is carried out. Step 3 ensures that this cannot happen twice.
 *   <li>Otherwise, if the receipt is empty or a database with transactional DDL still has the first staging table, the commit did not happen. It
 *       is refused, and the rows are loaded again.
 *   <li>Otherwise nothing can tell. The commit is in doubt, and the user decides.
 * </ul>
 *
 * <p>Without transactional DDL, {@code replace} renames a new table into place before the receipt gets its row. Repeating that after a crash
 * gives the same table.
 */
@NullMarked
package dev.millrace.databases;

import org.jspecify.annotations.NullMarked;
