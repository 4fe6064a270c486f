package dev.millrace.storage.hadoop;

import dev.millrace.api.load.SeekableStream;
import dev.millrace.storage.Requests;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;

/** A file of a Hadoop file system that is open for reading. Reads run on the caller's thread, under the client's own timeouts. */
final class HadoopInput extends SeekableStream {
    private final Requests.Call<Path, FileStatus> statusNow;
    private final FileStatus opened;
    private final FSDataInputStream in;
    private final long length;

    /** The last argument looks the file up again later. */
    HadoopInput(FileSystem files, Path path, Requests.Call<Path, FileStatus> statusNow) throws IOException {
        this.statusNow = statusNow;
        opened = files.getFileStatus(path);
        in = files.open(path);
        // On HDFS the status leaves out the last block of a file that is still open.
        length = in instanceof HdfsDataInputStream hdfs ? hdfs.getVisibleLength() : opened.getLen();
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
            FileStatus now = statusNow.apply(opened.getPath());
            return (now instanceof HdfsFileStatus && HadoopStore.fileId(now) != HadoopStore.fileId(opened))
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
