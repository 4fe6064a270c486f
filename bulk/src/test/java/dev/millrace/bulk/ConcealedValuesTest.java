package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Secrets;
import dev.millrace.records.config.YamlWriter;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A value that a filter is to hash must not show in any message. */
class ConcealedValuesTest extends Loads {
    @Test
    void anInputsErrorQuotesNoValue() {
        String config =
                "in: {type: config, columns: [{name: card, type: long}], values: [[[4111-1111]]]}\nout: {type: 'null'}\n";
        assertThatThrownBy(() -> run(config, "")).hasMessageContaining("4111");
        assertThatThrownBy(() -> run(config + "filters: [{type: hash, columns: [{name: card}]}]", ""))
                .hasMessageContaining("row 1: column card")
                .hasMessageNotContaining("4111");
    }

    @Test
    void aShownConfigHasNoHashKey() {
        Node filter = Node.of(Map.of("type", "hash", "key", "hunter2"), Origin.GENERATED);
        assertThat(YamlWriter.write((Node.Mapping) Secrets.mask(filter))).doesNotContain("hunter2");
    }
}
