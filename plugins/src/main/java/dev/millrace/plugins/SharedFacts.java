package dev.millrace.plugins;

import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.records.json.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What the hosts have found out about plugins in this process, such as the task that a plugin's transaction has given. A
 * cluster's executors take these facts from the coordinator, so that each transaction runs once and all tasks agree.
 */
public final class SharedFacts {
    private static final Map<String, Data> FACTS = new ConcurrentHashMap<>();
    private static volatile boolean adopted;

    private SharedFacts() {}

    /** Whether this process is an executor. */
    public static boolean isAdopted() {
        return adopted;
    }

    /** Returns the key of a plugin's transaction. One config may have the same filter twice, with different columns. */
    public static String key(String plugin, Settings options, Object input) {
        return plugin + " " + Json.text(options.node().plain()) + " " + input;
    }

    public static void put(String key, Data fact) {
        FACTS.put(key, fact);
    }

    public static Data get(String key) throws IOException {
        Data fact = FACTS.get(key);
        if (fact == null) {
            throw new IOException("a plugin was not begun by the coordinator");
        }
        return fact;
    }

    static Data all() {
        Map<String, Object> all = new HashMap<>();
        FACTS.forEach((key, fact) -> all.put(key, fact.values()));
        return new Data(all);
    }

    static void adopt(Data all) {
        all.values().forEach((key, fact) -> FACTS.put(key, Data.of(fact)));
        adopted = true;
    }
}
