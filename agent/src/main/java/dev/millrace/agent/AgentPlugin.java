package dev.millrace.agent;

import dev.millrace.agent.interceptor.HeaderInterceptors;
import dev.millrace.agent.selector.ReplicatingSelector;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import java.util.List;

/** The built-in interceptors and selectors. */
public final class AgentPlugin implements Plugin {
    @Override
    public List<ComponentType<?>> types() {
        return List.of(
                HeaderInterceptors.TIMESTAMP,
                HeaderInterceptors.HOST,
                HeaderInterceptors.STATIC,
                ReplicatingSelector.TYPE);
    }
}
