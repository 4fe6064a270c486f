/**
 * Commit records for a destination that can change one small document atomically, on the condition that nobody else has changed
 * it: an object on S3, or a property of an Iceberg table. It serves the protocol in {@link dev.millrace.api.takeover}.
 *
 * <p>That document is the {@link Ledger}. All sinks of one channel share it, in all agents of a group. Each opened writer is a
 * {@link LedgerSession} with an entry in it. The entry is <em>live</em> until its owner opens another writer or an heir takes
 * over. It is then <em>fenced</em>, and <em>finished</em> once somebody has published what it committed and removed what it did not.
 *
 * <ul>
 *   <li>A session is in the ledger before it stages anything, and all that it stages has its id in the name.
 *   <li>A commit changes the session's entry and the deliveries together, and only while that entry is live.
 *   <li>An entry counts its commits, and outlasts its session. So a commit whose outcome is unknown is looked up.
 *   <li>Applying a change twice has the effect of applying it once, so a write whose answer was lost can be tried again.
 * </ul>
 */
@NullMarked
package dev.millrace.storage.ledger;

import org.jspecify.annotations.NullMarked;
