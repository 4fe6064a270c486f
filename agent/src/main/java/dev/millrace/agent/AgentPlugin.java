package dev.millrace.agent;

import dev.millrace.agent.config.ConfigFilters;
import dev.millrace.agent.group.Failover;
import dev.millrace.agent.group.LoadBalance;
import dev.millrace.agent.interceptor.HeaderInterceptors;
import dev.millrace.agent.interceptor.JsonInterceptor;
import dev.millrace.agent.interceptor.RegexExtractor;
import dev.millrace.agent.interceptor.RegexInterceptors;
import dev.millrace.agent.interceptor.UuidInterceptor;
import dev.millrace.agent.selector.Selectors;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import java.util.List;

/** The built-in interceptors, config filters, selectors and sink processors. */
public final class AgentPlugin implements Plugin {
    @Override
    public List<ComponentType<?>> types() {
        return List.of(
                HeaderInterceptors.TIMESTAMP,
                HeaderInterceptors.HOST,
                HeaderInterceptors.STATIC,
                RegexInterceptors.FILTER,
                RegexExtractor.TYPE,
                RegexInterceptors.REPLACE,
                RegexInterceptors.REMOVE_HEADER,
                JsonInterceptor.TYPE,
                UuidInterceptor.TYPE,
                ConfigFilters.ENVIRONMENT,
                ConfigFilters.EXTERNAL,
                ConfigFilters.HADOOP,
                Selectors.REPLICATING,
                Selectors.MULTIPLEXING,
                Selectors.BALANCING,
                LoadBalance.SINGLE,
                Failover.TYPE,
                LoadBalance.TYPE);
    }
}
