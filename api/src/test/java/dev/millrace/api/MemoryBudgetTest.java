package dev.millrace.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.MemoryBudget.Account;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private final MemoryBudget budget = new MemoryBudget(2400);

    @Test
    void sharesAndReserveMakeThreeQuartersOfTheHeap() {
        assertThat(budget.open(ComponentKind.SOURCE).limit()
                        + budget.open(ComponentKind.CHANNEL).share()
                        + budget.open(ComponentKind.SINK).share())
                .isEqualTo(1800);
    }

    @Test
    void anOverdraftTakesTheReserveFromOthersButNotTheirShares() {
        Account source = budget.open(ComponentKind.SOURCE);
        Account channel = budget.open(ComponentKind.CHANNEL);
        channel.holds(channel.share() + 100);
        assertThat(source.available()).isEqualTo(source.limit() - 100);
        assertThat(channel.available()).isEqualTo(channel.limit());
        channel.holds(10_000);
        assertThat(source.available()).isEqualTo(source.share());
        channel.holds(0);
        assertThat(source.available()).isEqualTo(source.limit());
    }
}
