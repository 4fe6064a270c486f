package dev.millrace.agent.selector;

import dev.millrace.api.Batch;
import dev.millrace.api.config.InvalidSettings;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import java.util.List;
import java.util.function.UnaryOperator;

/** Shares a source's events out among its channels. */
public interface Selector {
    /**
     * One channel's share.
     *
     * @param optional whether the source goes on without this channel when it is full
     * @param share gives the channel's events of a batch, with the batch's span; the same ones when it is replayed
     */
    record Route(String channel, boolean optional, UnaryOperator<Batch> share) {}

    /**
     * One route for each of the source's channels.
     *
     * @throws InvalidSettings if the selector names another channel
     */
    List<Route> routes(List<String> channels);

    /** Checks that a setting names only channels of the source. */
    static List<String> checked(
            Settings settings, Setting<?> setting, String key, List<String> named, List<String> channels) {
        for (String name : named) {
            if (!channels.contains(name)) {
                throw settings.invalid(
                        setting, key, name + " is not one of this source's channels" + Spelling.hint(name, channels));
            }
        }
        return named;
    }
}
