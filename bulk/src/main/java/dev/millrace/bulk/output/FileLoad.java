package dev.millrace.bulk.output;

import dev.millrace.bulk.Data;
import dev.millrace.bulk.Output;
import dev.millrace.records.Compression;
import dev.millrace.records.Formatter;
import dev.millrace.records.Page;
import dev.millrace.records.PageWriter;
import dev.millrace.storage.NewFile;
import dev.millrace.storage.Store;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;

/**
 * Stages each task under a hidden name, and renames the parts at the commit. The store is used by one thread at a time.
 *
 * @param names the final path of each part, by its number
 * @param finished the parts that this run has staged and not yet begun to commit
 */
record FileLoad(
        Store store,
        String folder,
        IntFunction<String> names,
        Output.Job job,
        Formatter.Format format,
        Compression.Chain encoders,
        Set<String> finished)
        implements Output.Load {
    private static final String STAGED = "staged";

    FileLoad(
            Store store,
            String folder,
            IntFunction<String> names,
            Output.Job job,
            Formatter.Format format,
            Compression.Chain encoders) {
        this(store, folder, names, job, format, encoders, new HashSet<>());
    }

    private String stagingPrefix() {
        return Store.HIDDEN + job.owner() + "-part-";
    }

    @Override
    public synchronized Output.Writer open(int task) throws IOException {
        String path = folder + "/" + stagingPrefix()
                + Long.toHexString(ThreadLocalRandom.current().nextLong());
        NewFile file = store.create(path);
        OutputStream out = new BufferedOutputStream(file);
        PageWriter pages = format.open(out, encoders);
        return new Output.Writer() {
            private volatile boolean hasRows;

            @Override
            public Step encode(Page page) throws IOException {
                hasRows = true;
                format.screen(page);
                return pages.encode(page);
            }

            @Override
            public void finish() throws IOException {
                pages.finish();
                out.close();
                synchronized (FileLoad.this) {
                    if (hasRows) {
                        finished.add(path);
                    } else {
                        store.delete(path);
                    }
                    store.syncNames();
                }
            }

            @Override
            public Data report() {
                return hasRows ? new Data(Map.of(STAGED, path)) : Data.NONE;
            }

            @Override
            public void close() throws IOException {
                file.abandon();
            }
        };
    }

    @Override
    public boolean holds(Data report) throws IOException {
        return !report.has(STAGED) || store.find(report.text(STAGED)).isPresent();
    }

    @Override
    public synchronized void discardAllBut(List<Data> reports) throws IOException {
        Set<String> kept = Set.copyOf(staged(reports));
        for (String name : store.list(folder)) {
            if (name.startsWith(stagingPrefix()) && !kept.contains(folder + "/" + name)) {
                store.delete(folder + "/" + name);
            }
        }
    }

    private static List<String> staged(List<Data> reports) {
        return reports.stream()
                .filter(report -> report.has(STAGED))
                .map(report -> report.text(STAGED))
                .toList();
    }

    @Override
    public synchronized Data commit(List<Data> reports) throws IOException {
        // Past this point a part that is missing counts as renamed, and the old output may go.
        for (String part : staged(reports)) {
            if (finished.remove(part) && store.find(part).isEmpty()) {
                throw new Output.Refused("something else deleted or moved " + part + " during the run; run it again");
            }
        }
        if (job.incremental()) {
            add(staged(reports));
        } else if (!reports.isEmpty()) {
            replace(staged(reports));
        }
        store.syncNames();
        format.committed();
        return Data.NONE;
    }

    /** Each part takes the first free name. One that is no longer staged has been renamed already. */
    private void add(List<String> parts) throws IOException {
        int number = 0;
        for (String part : parts) {
            boolean staged = store.find(part).isPresent();
            while (staged && !store.rename(part, names.apply(number))) {
                if (!isNumbered()) {
                    throw new Output.Refused(
                            names.apply(0)
                                    + " exists, and a run with -c overwrites nothing; move it away, or put a number into sequence_format");
                }
                number++;
            }
        }
    }

    /** Earlier parts are numbered without gaps. They go last first, so a crash leaves no gap either. */
    private void replace(List<String> parts) throws IOException {
        int earlier = 0;
        while ((earlier == 0 || isNumbered())
                && store.find(names.apply(earlier)).isPresent()) {
            earlier++;
        }
        while (earlier > 0) {
            store.delete(names.apply(--earlier));
        }
        for (int number = 0; number < parts.size(); number++) {
            store.delete(names.apply(number));
            if (!store.rename(parts.get(number), names.apply(number))) {
                throw new IOException("something else has just written " + names.apply(number));
            }
        }
    }

    private boolean isNumbered() {
        return !names.apply(0).equals(names.apply(1));
    }

    @Override
    public void close() throws IOException {
        try (store) {
            format.close();
        }
    }
}
