package dev.millrace.sinks.files;

import dev.millrace.api.Context;
import dev.millrace.storage.Store;
import java.util.HexFormat;

/**
 * One opened writer that keeps commit records.
 *
 * @param folder the absolute path of the folder that holds its log
 * @param owner the sink and its agent
 * @param number higher than that of each earlier session of the owner whose log is in the folder
 */
record Session(String folder, String owner, long number) {
    private static final int RANDOM_BITS = 20;

    /** Makes a session whose number is above an earlier one's, and is unlikely to recur even if the clock goes back. */
    static Session after(long earlier, String folder, Context context, String owner) {
        long random = context.scheduler().random().nextLong(1 << RANDOM_BITS);
        return new Session(folder, owner, Math.max(earlier + 1, context.clock().millis() << RANDOM_BITS) + random);
    }

    /** Roughly when the session began, in epoch milliseconds. */
    long openedAt() {
        return number >> RANDOM_BITS;
    }

    /** What the names of the session's staged files begin with. No other session's or owner's prefix matches them. */
    String hiddenPrefix() {
        return Store.HIDDEN + name() + "-";
    }

    String segmentPath(int segment) {
        return folder + "/" + name() + "." + segment + ".log";
    }

    /** The path of the log once the session can commit nothing more and all its files are finished. */
    String sealedPath() {
        return folder + "/" + name() + ".sealed.log";
    }

    boolean isOfAgent(String agentId) {
        return owner.equals(agentId) || owner.startsWith(agentId + "-");
    }

    /** Whether the session can have written in a folder, which is so only below the fixed part of its sink's path. */
    boolean covers(String dataFolder) {
        String base = folder.substring(0, folder.lastIndexOf("/" + Store.RECORDS + "/") + 1);
        return (dataFolder + "/").startsWith(base) && !(dataFolder + "/").contains("/../");
    }

    private String name() {
        return owner + "." + HexFormat.of().toHexDigits(number);
    }
}
