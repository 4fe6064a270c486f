package dev.millrace.sinks.files;

/**
 * The commit in a session's log that a channel's progress belongs to.
 *
 * @param folderIdentity tells the session's folder from one that was made after a user had deleted it
 */
record LogPosition(Session session, String folderIdentity, long commit) {}
