package dev.millrace.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.MemoryBudget.Account;
import dev.millrace.api.MemoryBudget.Role;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private final MemoryBudget budget = new MemoryBudget(2400);

    @Test
    void sharesAndReserveMakeThreeQuartersOfTheHeap() {
        assertThat(budget.open(Role.SOURCE).limit()
                        + budget.open(Role.CHANNEL).share()
                        + budget.open(Role.SINK).share())
                .isEqualTo(1800);
    }

    @Test
    void anOverdraftTakesTheReserveFromOthersButNotTheirShares() {
        Account source = budget.open(Role.SOURCE);
        Account channel = budget.open(Role.CHANNEL);
        channel.holds(channel.share() + 100);
        assertThat(source.available()).isEqualTo(source.limit() - 100);
        assertThat(channel.available()).isEqualTo(channel.limit());
        channel.holds(10_000);
        assertThat(source.available()).isEqualTo(source.share());
        channel.holds(0);
        assertThat(source.available()).isEqualTo(source.limit());
    }
}
