package dev.millrace.agent;

import dev.millrace.api.KnownSecrets;
import java.time.Instant;

/** A reload whose config was not taken, so that the agent still runs an older one. Known secrets in the reason are masked. */
public record RefusedReload(Instant time, String reason) {
    public RefusedReload {
        reason = KnownSecrets.hide(reason);
    }
}
