package dev.millrace.records.typed;

import dev.millrace.api.load.SeekableStream;
import dev.millrace.api.page.BadDataException;
import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/**
 * A stream in the form that the Parquet library reads. A file is read in place. Any other stream, such as a command's
 * output, is first copied to a temporary file that only its owner can read.
 */
final class ParquetInput implements InputFile {
    private final SeekableStream file;
    private final WatchedStream reads;

    ParquetInput(InputStream in) throws IOException {
        file = in instanceof SeekableStream seekable && seekable.length() > 0 ? seekable : copy(in);
        reads = new WatchedStream(file);
    }

    /** The copy loses its name at once, and its bytes when it is closed. */
    private static SeekableStream copy(InputStream in) throws IOException {
        Path copy = Files.createTempFile("millrace-", null);
        try (Store local = Stores.open(Location.LOCAL, StoreOptions.DEFAULT)) {
            try (OutputStream out = Files.newOutputStream(copy)) {
                in.transferTo(out);
            }
            return local.openToRead(copy.toString());
        } finally {
            Files.delete(copy);
        }
    }

    /** Reads the footer. Closing the reader closes the file, and so does a failure. */
    ParquetFileReader open(String name) throws IOException {
        try {
            return ParquetFileReader.open(
                    this,
                    ParquetReadOptions.builder(new PlainParquetConfiguration())
                            .usePageChecksumVerification()
                            .build());
        } catch (IOException | RuntimeException e) {
            throw reads.hasFailed()
                    ? new IOException(name + " cannot be read", e)
                    : new BadDataException(name + " is not a whole Parquet file");
        }
    }

    @Override
    public long getLength() {
        return file.length();
    }

    @Override
    public SeekableInputStream newStream() {
        return new DelegatingSeekableInputStream(reads) {
            @Override
            public long getPos() throws IOException {
                return file.position();
            }

            @Override
            public void seek(long position) throws IOException {
                file.seek(position);
            }

            @Override
            public void close() throws IOException {
                file.close();
            }
        };
    }
}
