package dev.millrace.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Makes archives. Each takes the name and then the content of every member, which is a text or bytes. */
final class Archives {
    private Archives() {}

    static byte[] zip(Object... members) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(file)) {
            for (int i = 0; i < members.length; i += 2) {
                zip.putNextEntry(new ZipEntry((String) members[i]));
                zip.write(bytes(members[i + 1]));
            }
        }
        return file.toByteArray();
    }

    static byte[] tar(Object... members) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (TarArchiveOutputStream tar = new TarArchiveOutputStream(file)) {
            for (int i = 0; i < members.length; i += 2) {
                TarArchiveEntry entry = new TarArchiveEntry((String) members[i]);
                entry.setSize(bytes(members[i + 1]).length);
                tar.putArchiveEntry(entry);
                tar.write(bytes(members[i + 1]));
                tar.closeArchiveEntry();
            }
        }
        return file.toByteArray();
    }

    static byte[] gzip(Object content) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        try (GZIPOutputStream gzip = new GZIPOutputStream(file)) {
            gzip.write(bytes(content));
        }
        return file.toByteArray();
    }

    private static byte[] bytes(Object content) {
        return content instanceof byte[] bytes ? bytes : content.toString().getBytes(UTF_8);
    }
}
