package dev.millrace.bulk.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.PageWriter;
import dev.millrace.records.text.CellPrinter;
import dev.millrace.records.text.TextFormat;
import dev.millrace.records.time.TimeFormat;
import dev.millrace.records.time.TimePrinter;
import dev.millrace.records.time.Zones;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.Writer;
import java.time.ZoneId;
import java.util.List;

/** Prints rows with commas and no quotes. */
public record StdoutOutput(boolean printsNames, ZoneId zone) implements Output {
    private static final Setting<Boolean> NAMES =
            Setting.flag("prints_column_names", false, "Whether the columns' names come first.");
    private static final Setting<ZoneId> ZONE =
            Setting.of("timezone", Zones.TYPE, "The zone of times.").byDefault("UTC");

    public static final ComponentType<Output> TYPE = new ComponentType<>(
            Output.class,
            List.of("stdout"),
            "Prints rows as they come, with commas and no quotes.",
            List.of(NAMES, ZONE),
            options -> new StdoutOutput(options.get(NAMES), options.get(ZONE)));

    @Override
    public Load begin(Job job) throws IOException {
        List<CellPrinter> printers = job.schema().fields().stream()
                .map(field -> new CellPrinter(
                        field,
                        CellPrinter.zonelessTimes(field)
                                .orElseGet(() -> new TimePrinter(
                                        TimeFormat.of(field.format().orElse(TimePrinter.DEFAULT_FORMAT)), zone))))
                .toList();
        Bytes header = new Bytes(0);
        header.write(printsNames ? String.join(",", job.schema().names()) + "\n" : "");
        // Not System.out, which would hide a full disk or a closed pipe.
        PageWriter pages = new TextFormat(
                        header,
                        (page, row, out) -> {
                            for (int i = 0; i < printers.size(); i++) {
                                if (!page.column(i).isNull(row)) {
                                    printers.get(i).print(page.column(i), row, out);
                                }
                                out.write(i + 1 < printers.size() ? ',' : '\n');
                            }
                        },
                        UTF_8)
                .open(new FileOutputStream(FileDescriptor.out), Compression.NONE);
        return new Load() {
            @Override
            public Writer open(int task) {
                return pages::encode;
            }

            @Override
            public boolean isSerial() {
                return true;
            }
        };
    }
}
