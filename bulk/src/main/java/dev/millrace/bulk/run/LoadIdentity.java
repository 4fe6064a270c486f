package dev.millrace.bulk.run;

import dev.millrace.api.load.Data;
import dev.millrace.bulk.LoadConfig;
import dev.millrace.bulk.Names;
import dev.millrace.records.FilterChain;
import dev.millrace.records.json.Json;
import java.util.Arrays;
import java.util.TreeMap;

/**
 * What makes runs the runs of one load. Stored files hold these values, so the way they are computed must never change.
 *
 * @param owner appears in the names of everything that the load stages. It does not depend on the working folder or on how
 *     paths are spelt. It stands for the diff file if there is one, and otherwise for the config and the destination.
 * @param destination as the output names it
 * @param inputDigest covers the part of the config that decides which rows are loaded: the input and the filters
 */
record LoadIdentity(String owner, String destination, String inputDigest) {
    static LoadIdentity of(RunFiles files, Data config, String destination) {
        String owner = files.stateFile()
                .map(file -> Names.realPath(file).toString())
                .orElseGet(() -> Names.realPath(files.config()) + "\n" + destination);
        String filters = Json.text(Arrays.asList(config.values().get(FilterChain.FILTERS.key())));
        String input = canonical(config.data(LoadConfig.IN.key()));
        return new LoadIdentity(Names.digest(owner), destination, Names.digest(input + filters));
    }

    /** Returns the same text for equal data, whatever the order of its outermost keys and the classes of its numbers. */
    static String canonical(Data data) {
        return Json.text(new TreeMap<>(data.values()));
    }
}
