package dev.millrace.storage.hadoop;

import dev.millrace.api.TimedCalls;
import dev.millrace.api.load.SeekableStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;

/** An HDFS file that is open for reading. Reads run on the caller's thread, under the client's own timeouts. */
final class HadoopInput extends SeekableStream {
    private final FileSystem hdfs;
    private final TimedCalls calls;
    private final FileStatus opened;
    private final HdfsDataInputStream in;
    private final long length;

    /** This must run as one of the timed calls. */
    HadoopInput(FileSystem hdfs, TimedCalls calls, Path path) throws IOException {
        this.hdfs = hdfs;
        this.calls = calls;
        opened = hdfs.getFileStatus(path);
        in = (HdfsDataInputStream) hdfs.open(path);
        length = in.getVisibleLength(); // The status leaves out the last block of a file that is still open.
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public long position() throws IOException {
        return in.getPos();
    }

    @Override
    public void seek(long position) throws IOException {
        in.seek(position);
    }

    @Override
    public int read(byte[] into, int from, int count) throws IOException {
        return in.read(into, from, count);
    }

    /** The client looks blocks up by the path as it goes, so a file that takes this one's name counts as a change. */
    @Override
    public boolean hasChanged() throws IOException {
        try {
            FileStatus now = calls.get(() -> hdfs.getFileStatus(opened.getPath()));
            return HadoopStore.fileId(now) != HadoopStore.fileId(opened)
                    || now.getModificationTime() != opened.getModificationTime();
        } catch (FileNotFoundException e) {
            return false;
        }
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
