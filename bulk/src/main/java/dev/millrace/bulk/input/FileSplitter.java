package dev.millrace.bulk.input;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Input;
import dev.millrace.bulk.input.RangeReader.Scan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Cuts large files into ranges for a cluster: Parquet between row groups, and text between records.
 *
 * <p>Whether a line break ends a record, or lies inside quotes, depends on all that comes before it. So the executors scan all
 * ranges side by side, each on the guess that its first line begins a record. The first range needs no guess, and each scan that
 * began where the one before it ended is proved by that. A range whose guess was wrong is scanned again in the next round. The
 * scans also count lines, so that a message about any range has the true line number.
 */
record FileSplitter(long taskBytes, Input.Surveyor surveyor) {
    /** A scan that starts inside a record soon falls into step, so a second round nearly always settles a file. */
    private static final int MAX_ROUNDS = 4;

    private static final String KIND = "ask";
    private static final String OFFSETS = "offsets";

    private enum Question {
        ROW_GROUPS,
        SCAN_FROM_GUESS,
        SCAN
    }

    /** Answers a question on an executor. */
    static Data answer(Data question, RangeReader reader) throws IOException {
        return switch (Question.valueOf(question.text(KIND))) {
            case ROW_GROUPS -> Data.NONE.with(OFFSETS, reader.rowGroupOffsets());
            case SCAN_FROM_GUESS -> reader.scan(true).toData();
            case SCAN -> reader.scan(false).toData();
        };
    }

    private static Data question(Question kind, FileRange range) {
        return range.toData().with(KIND, kind.name());
    }

    /** Takes the range of each whole file, and returns the ranges that it is cut into. */
    List<List<FileRange>> splitParquet(List<FileRange> files) throws IOException {
        List<Data> answers = surveyor.ask(
                files.stream().map(file -> question(Question.ROW_GROUPS, file)).toList());
        List<List<FileRange>> all = new ArrayList<>();
        for (int i = 0; i < files.size(); i++) {
            FileRange file = files.get(i);
            List<FileRange> ranges = new ArrayList<>();
            long from = 0;
            for (long offset : answers.get(i).texts(OFFSETS).stream()
                    .skip(1)
                    .map(Long::parseLong)
                    .toList()) {
                // Row groups of about the task's size should be a task each, even if they are a little smaller.
                if (offset - from >= taskBytes * 3 / 4 && offset > from && offset < file.to()) {
                    ranges.add(file.at(from, offset, 0));
                    from = offset;
                }
            }
            ranges.add(file.at(from, file.to(), 0));
            all.add(ranges);
        }
        return all;
    }

    /** Works like {@link #splitParquet}. The part of a file for which no cut can be proved stays in one range. */
    List<List<FileRange>> splitText(List<FileRange> files) throws IOException {
        List<TextCuts> cuts = files.stream()
                .map(file -> new TextCuts(file, (int) ((file.to() + taskBytes - 1) / taskBytes)))
                .toList();
        for (int round = 0; round < MAX_ROUNDS; round++) {
            List<Pending> pending =
                    cuts.stream().flatMap(file -> file.pending().stream()).toList();
            if (pending.isEmpty()) {
                break;
            }
            List<Data> answers =
                    surveyor.ask(pending.stream().map(Pending::question).toList());
            for (int i = 0; i < pending.size(); i++) {
                pending.get(i).file().scans.put(pending.get(i).range(), Scan.of(answers.get(i)));
            }
        }
        return cuts.stream().map(TextCuts::ranges).toList();
    }

    private record Pending(TextCuts file, int range, Data question) {}

    /** What is known of one text file. Its last range needs no scan. */
    private static final class TextCuts {
        private final FileRange file;
        private final int count;
        private final Map<Integer, Scan> scans = new HashMap<>();

        TextCuts(FileRange file, int count) {
            this.file = file;
            this.count = count;
        }

        private long limit(int range) {
            return file.to() / count * (range + 1);
        }

        List<Pending> pending() {
            List<Pending> pending = new ArrayList<>();
            long from = 0;
            boolean isProved = true;
            for (int range = 0; range < count - 1; range++) {
                Scan scan = scans.get(range);
                if (scan == null) {
                    pending.add(new Pending(
                            this,
                            range,
                            question(Question.SCAN_FROM_GUESS, file.at(limit(range - 1), limit(range), 0))));
                    continue;
                }
                isProved &= scan.from() == from;
                if (isProved && scan.to() == 0) {
                    break;
                }
                if (scan.from() != from && from > 0) {
                    pending.add(new Pending(this, range, question(Question.SCAN, file.at(from, limit(range), 0))));
                }
                from = scan.to();
            }
            return pending;
        }

        List<FileRange> ranges() {
            List<FileRange> ranges = new ArrayList<>();
            long from = 0;
            long line = 1;
            for (Scan scan = scans.get(0);
                    scan != null && scan.from() == from && scan.to() > 0;
                    scan = scans.get(ranges.size())) {
                ranges.add(file.at(from, scan.to(), line));
                from = scan.to();
                line += scan.lines();
            }
            ranges.add(file.at(from, file.to(), line));
            return ranges;
        }
    }
}
