/**
 * The PostgreSQL and MySQL inputs and outputs.
 *
 * <p>A staged load commits in these steps, under a lock in the server that is named after the job:
 *
 * <ol>
 *   <li>Each task writes its rows to a staging table in one transaction, and reports which rows are its own.
 *   <li>The commit checks that all these rows are there, and makes an empty receipt table.
 *   <li>One transaction moves the rows into the target, puts a row into the receipt, and spoils the staged rows: on
 *       PostgreSQL it drops the first staging table, and on MySQL, where that would end the transaction, it deletes one row.
 *   <li>The staging tables are dropped. The receipt is dropped only once no journal names the commit.
 * </ol>
 *
 * <p>A commit that is repeated counts as done only on positive proof: the receipt's row or, for version 1 on MySQL,
 * which made no receipt, exactly that one missing row. It is carried out only if all staged rows are there. Otherwise it is
 * refused if it provably did not happen, and is in doubt if nothing can tell. On MySQL, {@code replace} renames the new
 * table into place before the receipt gets its row; repeating that gives the same table.
 */
@NullMarked
package dev.millrace.databases;

import org.jspecify.annotations.NullMarked;
