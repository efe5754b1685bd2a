package io.codesandbox.engine.kubernetes;

import static io.codesandbox.model.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.OwnerReference;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What one slow request does to the others that lead up to a Pod's creation. */
class SlowClusterTest {
    @AutoClose
    private MockApi api;

    private OwnerLeases leases;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        api = new MockApi(folder);
        leases = new OwnerLeases(api.cluster, "owner");
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET", "POST"})
    void aSlowRequestForTheLeaseHoldsUpNoOtherPodAndAllGetTheSameOwner(String method) {
        MockApi.Hold hold = api.holdNext(method);
        var slow = inBackground(leases::forNewPod);
        hold.awaitArrival();

        OwnerReference quick = leases.forNewPod();
        assertThat(leases.forNewPod()).isEqualTo(quick);
        assertThat(slow).isNotDone();

        hold.letGo();
        assertThat(slow.join()).isEqualTo(quick);
        assertThat(api.leases).containsOnlyKeys(quick.getName());
    }

    @Test
    void aLeaseThatWasDeletedIsMadeAgain() {
        OwnerReference first = leases.forNewPod();
        api.leases.clear();

        assertThat(leases.forNewPod().getUid()).isNotEqualTo(first.getUid());
        assertThat(api.leases).hasSize(1);
    }

    @Test
    void theReleaseWaitsForALeaseThatIsBeingMadeAndDeletesIt() {
        MockApi.Hold hold = api.holdNext("POST");
        var slow = inBackground(leases::forNewPod);
        hold.awaitArrival();

        var release = running(leases::release);
        await().until(() -> release.isDone() || MockApi.waitingIn(OwnerLeases.class) == 2);
        hold.letGo();
        release.join();
        slow.join();

        assertThat(api.leases).isEmpty();
    }

    @Test
    void theReleaseDoesNotWaitForALookUpAndNoLeaseIsMadeAfterIt() {
        MockApi.Hold hold = api.holdNext("GET");
        var slow = inBackground(leases::forNewPod);
        hold.awaitArrival();

        leases.release();
        hold.letGo();

        assertThatThrownBy(slow::join).hasMessageContaining("shutting down");
        assertThatThrownBy(leases::forNewPod).hasMessageContaining("shutting down");
        assertThat(api.requests).containsExactly("GET", "DELETE");
    }

    @Test
    void podsShareOneStartOfTheWatchInsteadOfTryingInTurn() {
        PodWatch watch = new PodWatch(api.cluster, "owner");
        MockApi.Hold hold = api.holdNext("GET");
        var waiting = List.of(
                running(() -> watch.follow("one")), running(() -> watch.follow("two")), running(watch::restart));
        hold.awaitArrival();
        await().until(() -> MockApi.waitingIn(PodWatch.class) == waiting.size());

        hold.letGo();

        waiting.forEach(one -> assertThatThrownBy(one::join).hasMessageContaining("permission to list and watch"));
        assertThat(api.requests).hasSize(1);
        assertThatThrownBy(() -> watch.follow("later")).hasMessageContaining("permission to list and watch");
        assertThat(api.requests).hasSize(2);
    }

    private static CompletableFuture<Boolean> running(Runnable work) {
        return inBackground(() -> {
            work.run();
            return true;
        });
    }
}
