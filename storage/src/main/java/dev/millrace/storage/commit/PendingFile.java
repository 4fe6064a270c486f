package dev.millrace.storage.commit;

/**
 * What a commit record holds of a file that may not be published yet.
 *
 * @param hidden the path at which the file was staged
 * @param inUse the path that the file may have while it is open, or {@code hidden} if it stays hidden until it is published
 * @param identity the inode or HDFS file id, which a rename keeps; empty if it is unknown
 * @param length the number of committed bytes, or {@link #UNKNOWN_LENGTH}
 * @param trailer the bytes, in hex, that must follow the committed ones to make the file valid, such as the end of a gzip
 *     member
 * @param fingerprint a CRC-32C, in hex, that tells the file from a later one that reuses its identity; it may be empty
 */
public record PendingFile(
        Mode mode, String hidden, String inUse, String identity, long length, String trailer, String fingerprint) {
    /** The length of a whole file whose commit record does not give one. */
    public static final long UNKNOWN_LENGTH = -1;

    /** How a file is written, which decides how recovery recognizes it. */
    public enum Mode {
        /** The file is committed once, after it is closed. Its length is exact, and its fingerprint covers every byte. */
        WHOLE,
        /** The file may be committed while open, and grow afterwards. Its fingerprint covers the last committed bytes. */
        GROWING
    }

    /** Describes a file that was written whole and has no in-use name. */
    public static PendingFile whole(String hidden, String identity, long length, String fingerprint) {
        return new PendingFile(Mode.WHOLE, hidden, hidden, identity, length, "", fingerprint);
    }

    /** The last part of the hidden path. */
    public String hiddenName() {
        return hidden.substring(hidden.lastIndexOf('/') + 1);
    }

    /** Whether a file of that length can be this one. */
    boolean allowsLength(long actual) {
        return mode == Mode.GROWING || length == UNKNOWN_LENGTH || length == actual;
    }
}
