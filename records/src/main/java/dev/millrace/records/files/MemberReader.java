package dev.millrace.records.files;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** Goes through the members of one archive, other than its folders. */
interface MemberReader extends Closeable {
    /**
     * A file in an archive.
     *
     * @param content may be opened until the next member is asked for
     */
    record Member(String path, boolean isLink, NamedStream.Step<InputStream> content) {
        public Member {
            path = path.replaceFirst("^(\\.?/)+", "");
        }
    }

    /** Returns the next member, or nothing once the end of the archive has been verified. */
    Optional<Member> next() throws IOException;
}
