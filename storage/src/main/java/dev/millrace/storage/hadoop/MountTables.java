package dev.millrace.storage.hadoop;

import static java.util.Objects.requireNonNull;

import dev.millrace.storage.Location;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.StoreProvider;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Offers {@code viewfs}. A path is resolved through its mount table at once, so it has all abilities of the store it leads to. */
public final class MountTables implements StoreProvider {
    private static final String PREFIX = "fs.viewfs.mounttable.";
    private static final String LINK = "link.";

    @Override
    public List<String> schemes() {
        return List.of("viewfs");
    }

    @Override
    public Location locate(String authority, String path) {
        return resolve(SiteFile.under(PREFIX), authority, path);
    }

    /** The settings are those of all mount tables, without their common prefix. */
    static Location resolve(Map<String, String> settings, String authority, String path) {
        String table = authority.isEmpty()
                ? settings.getOrDefault("default.name.key", "default")
                : authority.replaceFirst(":\\d+$", "");
        Map<String, String> links = new HashMap<>();
        settings.forEach((key, target) -> {
            String entry = key.startsWith(table + ".") ? key.substring(table.length() + 1) : "";
            if (entry.startsWith(LINK)) {
                links.put(entry.substring(LINK.length()).replaceFirst("/$", ""), target);
            } else if (entry.equals("linkFallback") || entry.equals("linkMergeSlash")) {
                links.put("", target);
            } else if (entry.startsWith("link")) {
                throw new IllegalArgumentException("the mount table has " + entry.replaceFirst("\\..*", "")
                        + ", which is not supported; write the hdfs:// path that this one leads to");
            }
        });
        String fixed = path.replaceFirst("(?s)%.*", "");
        if (links.keySet().stream().anyMatch(mount -> mount.length() > fixed.length() && mount.startsWith(fixed))) {
            throw new IllegalArgumentException(
                    "this path spans several mount points; write one that lies below one of them");
        }
        String mount = links.keySet().stream()
                .filter(each -> (path + "/").startsWith(each + "/"))
                .max(Comparator.comparingInt(String::length))
                .orElseThrow(() -> new IllegalArgumentException("the mount table " + table
                        + " in core-site.xml has no link for this path; set HADOOP_CONF_DIR"));
        String target = requireNonNull(links.get(mount)).strip();
        if (target.startsWith("viewfs:")) {
            throw new IllegalArgumentException("the mount point " + mount + " leads to another mount table");
        }
        return Location.parse(target.replaceFirst("/$", "") + path.substring(mount.length()));
    }

    @Override
    public Class<? extends Store> ability() {
        return Store.class;
    }

    @Override
    public Store open(String root, StoreOptions options) throws IOException {
        throw new IOException("a mount table is opened through the store that a path leads to");
    }
}
