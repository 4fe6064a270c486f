package dev.millrace.storage.ledger;

import dev.millrace.api.sink.Progress;
import dev.millrace.api.takeover.Delivery;
import dev.millrace.api.takeover.Lineage;
import dev.millrace.storage.Binary;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** The bytes of a ledger. {@code docs/formats.md} has the layout. */
public final class LedgerFormat {
    private static final String VERSION = "millrace-ledger/1";

    private LedgerFormat() {}

    /** Returns the version, a space, and the body in Base64. So it can be a table's property as well as a file. */
    public static String encode(Ledger ledger) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new GZIPOutputStream(bytes)))) {
            Binary.writeList(out, ledger.entries(), LedgerFormat::write);
            Binary.writeList(out, ledger.deliveries(), (to, delivery) -> delivery.write(to));
        }
        return VERSION + " " + Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    private static void write(DataOutput out, LedgerEntry entry) throws IOException {
        out.writeUTF(entry.session());
        out.writeUTF(entry.owner());
        out.writeUTF(entry.state().name());
        out.writeLong(entry.commits());
        out.writeLong(entry.activeAt());
        Binary.writeList(out, entry.held().entrySet(), (to, held) -> {
            to.writeUTF(held.getKey().group());
            to.writeUTF(held.getKey().partition());
            to.writeUTF(held.getKey().id());
            to.writeLong(held.getValue());
        });
        out.writeUTF(entry.progress().format());
        Binary.writeList(out, entry.progress().rows(), (to, row) -> Binary.writeList(to, row, Binary::writeText));
    }

    /** The place is for the message. */
    public static Ledger decode(String text, String place) throws IOException {
        if (!text.startsWith(VERSION + " ")) {
            throw new IOException(place + " holds no commit records that this version can read; upgrade this agent");
        }
        try (InputStream body = new GZIPInputStream(
                new ByteArrayInputStream(Base64.getDecoder().decode(text.substring(VERSION.length() + 1))))) {
            // Reading to the end verifies the checksum before any length in the body is believed.
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(body.readAllBytes()));
            return new Ledger(Binary.readList(in, LedgerFormat::read), Binary.readList(in, Delivery::read));
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException(
                    "the commit records in " + place
                            + " are damaged; restore them, or stop all agents cleanly and remove them",
                    e);
        }
    }

    private static LedgerEntry read(DataInput in) throws IOException {
        return new LedgerEntry(
                in.readUTF(),
                in.readUTF(),
                LedgerEntry.State.valueOf(in.readUTF()),
                in.readLong(),
                in.readLong(),
                readHeld(in),
                new Progress(in.readUTF(), Binary.readList(in, row -> Binary.readList(row, Binary::readText))));
    }

    private static Map<Lineage, Long> readHeld(DataInput in) throws IOException {
        Map<Lineage, Long> held = new LinkedHashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            held.put(new Lineage(in.readUTF(), in.readUTF(), in.readUTF()), in.readLong());
        }
        return held;
    }
}
