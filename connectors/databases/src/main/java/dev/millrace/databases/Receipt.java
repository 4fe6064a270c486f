package dev.millrace.databases;

import java.sql.SQLException;

/**
 * The proof of one commit: a table that is made empty before the commit's transaction, and gets a row within it. It is named
 * after the commit's first staging table, so the tasks' reports suffice to find it.
 */
record Receipt(Session session, String name) {
    private static final String SUFFIX = "_receipt";

    /** What a receipt says of its commit. */
    enum State {
        /** The commit has not begun, or someone has dropped the receipt. */
        MISSING,
        NOT_COMMITTED,
        COMMITTED
    }

    static Receipt of(Session session, StagedRows first) {
        return new Receipt(session, first.table() + SUFFIX);
    }

    static boolean isReceipt(String table) {
        return table.endsWith(SUFFIX);
    }

    State read() throws SQLException {
        if (!session.tables().contains(name)) {
            return State.MISSING;
        }
        return session.query("SELECT committed FROM " + session.table(name)).isEmpty()
                ? State.NOT_COMMITTED
                : State.COMMITTED;
    }

    void create() throws SQLException {
        create("");
    }

    /** Records a commit that is proved in another way. This is one statement, since an empty receipt would deny the commit. */
    void createCommitted() throws SQLException {
        create(" SELECT 1 AS committed");
    }

    private void create(String rows) throws SQLException {
        session.commit();
        session.dialect()
                .createTable(
                        session,
                        name,
                        "committed INT NOT NULL PRIMARY KEY",
                        session.dialect().transactionalTable() + rows);
        session.commit();
    }

    /** Records the commit, within its transaction. */
    void recordCommit() throws SQLException {
        session.execute("INSERT INTO " + session.table(name) + " VALUES (1)");
    }
}
