package dev.millrace.agent.monitor;

import dev.millrace.api.config.Problems;
import java.util.List;
import java.util.Optional;

/**
 * How a reload ended.
 *
 * @param problems the errors and warnings in the new config
 * @param refusal why the new config is not used, if it is not
 */
public record ReloadResult(List<Problems.Problem> problems, Optional<String> refusal) {}
