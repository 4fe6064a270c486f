package dev.millrace.iceberg.catalog;

import dev.millrace.api.WorkingFolder;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Secrets;
import dev.millrace.storage.Location;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Iceberg's own properties of a catalog, and its {@code name}. They may hold secrets. */
public record CatalogSettings(Map<String, String> properties) {
    private static final String SQLITE = "jdbc:sqlite:";

    /** Other properties are left out of what is stored, since a user's own catalog may keep a secret under any key. */
    private static final Set<String> SHAREABLE = Set.of(
            "name",
            "type",
            "catalog-impl",
            "io-impl",
            "uri",
            "warehouse",
            "jdbc.user",
            "s3.endpoint",
            "s3.path-style-access",
            "client.region");

    /**
     * Checks what a user has written, and fills in the type and the name.
     *
     * @throws IllegalArgumentException with what to write
     */
    public static CatalogSettings of(Map<String, String> given) {
        Map<String, String> all = new TreeMap<>(given);
        all.putIfAbsent("name", "millrace");
        if (!all.containsKey("type") && !all.containsKey("catalog-impl")) {
            if (all.containsKey("uri") || !all.containsKey("warehouse")) {
                throw new IllegalArgumentException(
                        "give its type and uri or, for a catalog without a server, only its warehouse");
            }
            all.put("type", "hadoop");
        }
        all.computeIfPresent("type", (key, type) -> type.toLowerCase(Locale.ROOT));
        String type = all.getOrDefault("type", "");
        if (List.of("rest", "jdbc").contains(type) && !all.containsKey("uri")) {
            throw new IllegalArgumentException("a " + type + " catalog needs a uri");
        }
        if (List.of("hadoop", "jdbc").contains(type)) {
            all.put("warehouse", warehouse(all.getOrDefault("warehouse", ""), type));
        }
        all.computeIfPresent(
                "uri",
                (key, uri) -> uri.matches(SQLITE + "(?!/|:|file:).+")
                        ? SQLITE + WorkingFolder.resolve(uri.substring(SQLITE.length()))
                        : uri);
        FileIoOptions.s3(all);
        return new CatalogSettings(all);
    }

    /** A table's metadata names its files in full, so a bare path becomes an absolute local one. */
    private static String warehouse(String given, String type) {
        if (given.isEmpty()) {
            throw new IllegalArgumentException("a " + type + " catalog needs a warehouse");
        }
        Location place = Location.parse(given);
        if (type.equals("hadoop") && !Stores.has(place.rootOrLocal(), TruncatingStore.class)) {
            throw new IllegalArgumentException(
                    "a catalog without a server is safe only on HDFS or the local disk; choose the type jdbc or rest");
        }
        return place.root().isEmpty() ? Location.LOCAL + WorkingFolder.resolve(given) : given;
    }

    public String type() {
        return properties.getOrDefault("type", "");
    }

    /** Returns the properties that are known to hold no secret. */
    public Map<String, String> shareable() {
        Map<String, String> safe = new TreeMap<>(properties);
        safe.entrySet()
                .removeIf(entry -> !SHAREABLE.contains(entry.getKey())
                        || !Secrets.redact(entry.getValue()).equals(entry.getValue()));
        return safe;
    }

    /** Masks these settings' secrets in a message. */
    public String hide(String message) {
        return Secrets.redact(Secrets.hide(message, Secrets.valuesIn(Node.of(properties, Origin.GENERATED))));
    }

    /** Names the catalog without secrets. */
    @Override
    public String toString() {
        return Secrets.redact(properties.getOrDefault("uri", properties.getOrDefault("warehouse", type())));
    }

    /** Says why other machines cannot open this catalog, if they cannot. */
    public Optional<String> whyNotShared() {
        return properties.getOrDefault("uri", "").startsWith(SQLITE)
                        || properties.getOrDefault("warehouse", "").startsWith("file:")
                ? Optional.of("its catalog or its warehouse is on this machine's disk")
                : Optional.empty();
    }
}
