package dev.millrace.databases;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How a type of input and output reaches its database. */
interface Connector {
    /** The {@code type} of the input and the output. */
    String name();

    /** Declares the options of a connection. */
    List<Setting<?>> settings();

    /** Opens a session, which has the dialect of the database that answers. */
    Session open(Settings options) throws IOException;

    /** Names a table and its database, without secrets. The name is part of a load's identity, so it must never change. */
    String destination(Settings options, String table);

    /** Names them as a journal of version 1 does. */
    default String destinationInVersion1(Settings options, String table) {
        return destination(options, table);
    }

    /** Returns the options of a connection, followed by a component's own. */
    default List<Setting<?>> settingsAnd(Setting<?>... own) {
        return Stream.concat(settings().stream(), Stream.of(own)).toList();
    }

    /** Says why the executors of a cluster cannot work on this database, if they cannot. */
    default Optional<String> whyNotRemote(Settings options) {
        return Optional.empty();
    }
}
