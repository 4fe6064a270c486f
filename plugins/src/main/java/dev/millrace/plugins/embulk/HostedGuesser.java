package dev.millrace.plugins.embulk;

import dev.millrace.api.config.Settings;
import dev.millrace.records.Compressions;
import dev.millrace.records.guess.Guess;
import dev.millrace.records.guess.Guesser;
import java.io.IOException;
import java.util.Map;
import org.embulk.spi.BufferImpl;
import org.embulk.spi.GuessPlugin;

/** A guess plugin. Such a plugin finds one thing at a time, the charset first, so it is asked until it finds nothing new. */
record HostedGuesser(HostedPlugin<GuessPlugin> plugin) implements Guesser {
    private static final int MAX_ROUNDS = 10;

    @Override
    public Map<String, ?> guess(Map<String, ?> input, byte[] sample) throws IOException {
        ConfigTree found = new ConfigTree();
        String before = "";
        // Any further guess needs a sample that has passed through the decoders.
        for (int round = 0;
                round < MAX_ROUNDS && !found.toJson().equals(before) && !found.has(Compressions.DECODERS.key());
                round++) {
            before = found.toJson();
            ConfigTree config = found.deepCopy().merge(ConfigTree.copyOf(input));
            found.merge(ConfigTree.copyOf(plugin.call(() -> plugin.instance()
                    .guess(config, new BufferImpl(sample.clone(), 0, sample.length).limit(sample.length)))));
        }
        // A plugin that has found only the charset or the line ending has not recognized the format.
        if (!found.getNestedOrGetEmpty(Guess.PARSER.key()).has(Settings.TYPE.key())) {
            found.remove(Guess.PARSER.key());
        }
        return found.toMap();
    }
}
